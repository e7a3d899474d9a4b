"""The batch through which every write to annotations goes."""

from transcribe.accounts.models import User
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import BATCH_SIZE
from transcribe.tiers.models import Annotation, AnnotationRevision, TierSet
from transcribe.tiers.search_text import build_search_text

UPDATED_FIELDS = [
    *("text", "search_text", "start", "end", "segment", "original_segment"),
    *("start_fraction", "end_fraction", "is_typed", "is_removed", "is_restricted", "version"),
]


class AnnotationWriter:
    """Collects changed annotations, and saves them as one version.

    The caller holds the lock on `recording`. Text without a `change` counts as typed by `author`.
    """

    def __init__(
        self, recording: Recording, author: User | None = None, change: Change | None = None
    ) -> None:
        self._recording, self._author, self._change = recording, author, change
        self._annotations: list[Annotation] = []
        self._revisions: list[AnnotationRevision] = []

    def add(self, annotation: Annotation) -> None:
        """Save `annotation` as it is, without a revision. Add each one at most once."""
        self._annotations.append(annotation)

    def set_text(self, annotation: Annotation, text: str) -> None:
        """Save `annotation` with `text` and a revision. An empty `text` removes it."""
        self._revisions.append(
            AnnotationRevision(
                annotation=annotation,
                old_text=annotation.text,
                text=text,
                was_typed=annotation.is_typed,
                author=self._author,
                change=self._change,
            )
        )
        annotation.text, annotation.is_removed = text, not text
        annotation.is_typed = self._change is None
        self.add(annotation)

    def commit(self) -> TierSet:
        tier_set, _is_created = TierSet.objects.get_or_create(recording=self._recording)
        tier_set.version += 1
        tier_set.save(update_fields=["version"])
        for annotation in self._annotations:
            annotation.version = tier_set.version
            annotation.search_text = build_search_text(annotation.text)
            annotation.is_restricted = is_annotation_restricted(self._recording, annotation)
        Annotation.objects.bulk_create(
            self._annotations,
            BATCH_SIZE,
            update_conflicts=True,
            update_fields=UPDATED_FIELDS,
            unique_fields=["id"],
        )
        AnnotationRevision.objects.bulk_create(self._revisions, BATCH_SIZE)
        return tier_set


def is_annotation_restricted(recording: Recording, annotation: Annotation) -> bool:
    """A translation covers its whole sentence, so a restriction on any part of it counts."""
    if not recording.restricted:
        return False
    spans = [annotation, annotation.segment, annotation.original_segment]
    return any(recording.is_restricted(span.start, span.end) for span in spans if span)
