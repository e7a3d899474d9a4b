"""The text that suggestions are computed from."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef

from timedtext.records import Word
from transcribe.corpus.models.collection import Collection, Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.visibility import get_public_recordings
from transcribe.corpus.word_rows import unpack_words
from transcribe.dictionary.models import Choice, Entry

# A word's vocabulary comes from this much of its recording on each side, and from this many of the
# segments of the collection's other corrected recordings.
VOCABULARY_RADIUS_SECONDS = 1800
MAX_OTHER_SEGMENT_COUNT = 1000


def iter_vocabulary_sentences(recording: Recording, time: float) -> Iterator[tuple[Word, ...]]:
    """Yield the words, without phones, of each segment that supplies vocabulary at `time`."""
    segments = Segment.objects.filter(removed=False).values_list("rows", flat=True)
    time_range = time - VOCABULARY_RADIUS_SECONDS, time + VOCABULARY_RADIUS_SECONDS
    collection = recording.collection
    sources = (
        get_public_recordings(collection)
        if _is_corrected_by_public(collection)
        else collection.recordings.filter(withdrawn=False)
    )
    other_recordings = sources.exclude(pk=recording.pk).filter(manual_seconds__gt=0)
    for rows in (
        *segments.filter(recording__in=other_recordings).order_by("-pk")[:MAX_OTHER_SEGMENT_COUNT],
        *segments.filter(recording=recording, start__range=time_range),
    ):
        yield unpack_words(row._replace(phones="") for row in rows)


def get_hidden_wordforms(collection: Collection) -> set[str]:
    """Return the dictionary's wordforms that may have been learned from a hidden recording."""
    if not _is_corrected_by_public(collection):
        return set()
    public_uses = Choice.objects.filter(edit__recording__in=get_public_recordings(collection))
    taught_entries = collection.entries.filter(state=Entry.State.SHARED, source=Entry.Source.TAUGHT)
    hidden_entries = taught_entries.exclude(Exists(public_uses.filter(entry=OuterRef("pk"))))
    return set(hidden_entries.values_list("wordform", flat=True))


def _is_corrected_by_public(collection: Collection) -> bool:
    """If so, no hidden recording may supply words, because all users share a result."""
    return collection.visibility in (Visibility.ACCOUNTS, Visibility.ANYONE)
