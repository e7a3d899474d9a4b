"""The collections and filters to which a search is restricted."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

from django.db.models import Q, QuerySet

from transcribe.catalog.dates import build_date_filter
from transcribe.corpus.models import Collection, Recording, Speaker
from transcribe.search.analysis.keys import KeyKind
from transcribe.search.query.plans import Pattern, TermConstraint

# The fields of `Collection` that determine its language.
LANGUAGE_FIELDS = ("language", "letters", "like")


@dataclass(frozen=True)
class SearchScope:
    collections: QuerySet[Collection]
    recording_id: int | None = None
    speaker_name: str = ""
    since: datetime.date | None = None
    until: datetime.date | None = None
    # True for only manual words, False for only automatic words.
    manual: bool | None = None
    # For a request, the result of `get_all_visible_recordings`: there is no other access check.
    recordings: QuerySet[Recording] = field(default_factory=Recording.objects.all)
    recording_filter: Q = field(default_factory=Q)

    def get_recordings(self) -> QuerySet[Recording]:
        return self._filter_recordings(self.collections)

    def _filter_recordings(self, collections: Iterable[Collection]) -> QuerySet[Recording]:
        return self.recordings.filter(
            build_date_filter(self.since, self.until),
            self.recording_filter,
            Q() if self.recording_id is None else Q(pk=self.recording_id),
            collection__in=collections,
            withdrawn=False,
        )

    def group_by_language(self) -> Iterator[tuple[list[Collection], list[int]]]:
        """Yield the collections of each language with their recording ids, which may be empty."""
        sorted_collections = self.collections.order_by(*LANGUAGE_FIELDS)
        for _, group in groupby(sorted_collections, attrgetter(*LANGUAGE_FIELDS)):
            collections = list(group)
            recordings = self._filter_recordings(collections).order_by("pk")
            yield collections, list(recordings.values_list("pk", flat=True))

    def build_filters(self) -> Pattern:
        """Return the origin and speaker constraints on the first word of a hit."""
        key_groups = []
        if self.manual is not None:
            key_groups.append([KeyKind.MANUAL if self.manual else KeyKind.AUTOMATIC])
        if self.speaker_name:
            speakers = Speaker.objects.filter(collection__in=self.collections)
            # Compared in Python, because SQLite ignores case only in ASCII.
            speaker_keys = [
                f"{KeyKind.SPEAKER}{speaker_id}"
                for speaker_id, name in speakers.values_list("pk", "name")
                if name.casefold() == self.speaker_name.casefold()
            ]
            # A speaker key without an id matches no word.
            key_groups.append(speaker_keys or [KeyKind.SPEAKER])
        return tuple(TermConstraint(0, frozenset(keys)) for keys in key_groups)
