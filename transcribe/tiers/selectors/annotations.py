"""Reading and searching annotations. Restricted ones are excluded here."""

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from transcribe.accounts.models import User
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.tiers.models import Annotation, AnnotationRevision, TierSet
from transcribe.tiers.search_text import build_search_filter


def get_tier_version(recording: Recording) -> int:
    versions = TierSet.objects.filter(recording=recording).values_list("version", flat=True)
    return versions.first() or 0


def get_readable_annotations() -> QuerySet[Annotation]:
    return Annotation.objects.filter(is_removed=False, is_restricted=False)


def get_editable_labels(recording: Recording) -> list[str]:
    tiers = recording.annotation_tiers.filter(is_editable=True)
    return list(dict.fromkeys(tiers.values_list("label", flat=True)))


def list_annotation_updates(recording: Recording, since: int) -> dict[str, object]:
    """Return the editable annotations that were written after the version `since`."""
    # The version is read first, so a concurrent write is repeated in the next call, not missed.
    version = get_tier_version(recording)
    annotations = Annotation.objects.filter(
        tier__recording=recording, tier__is_editable=True, version__gt=since
    )
    rows = list(annotations.select_related("tier")) if version > since else []
    return {
        "version": version,
        "tiers": get_editable_labels(recording) if version else [],
        "annotations": [row for row in rows if not (row.is_removed or row.is_restricted)],
        "removed": [row.pk for row in rows if row.is_removed or row.is_restricted],
    }


def get_readable_revisions() -> QuerySet[AnnotationRevision]:
    return AnnotationRevision.objects.filter(annotation__is_restricted=False)


def get_user_revisions(user: User) -> QuerySet[AnnotationRevision]:
    return get_readable_revisions().filter(author=user, change=None)


def get_last_typed_by(author: User, collection: Collection) -> QuerySet[Annotation]:
    """Return the annotations whose latest revision `author` typed, restricted ones included."""
    later_revisions = AnnotationRevision.objects.filter(
        annotation=OuterRef("annotation"), pk__gt=OuterRef("pk")
    )
    revisions = author.annotation_revisions.filter(~Exists(later_revisions), change=None)
    return Annotation.objects.filter(
        pk__in=revisions.values("annotation"), tier__recording__collection=collection
    )


def search_annotations(
    recordings: QuerySet[Recording], query: str, speaker_name: str = "", label: str = ""
) -> QuerySet[Annotation]:
    """Return the annotations that contain each word and each quoted phrase of `query`.

    The caller must include only `recordings` that the user may open.
    """
    annotations = get_readable_annotations().filter(
        build_search_filter(query), tier__recording__in=recordings
    )
    if speaker_name:
        annotations = annotations.filter(segment__speaker__name__iexact=speaker_name)
    if label:
        annotations = annotations.filter(tier__label=label)
    annotations = annotations.select_related("tier__recording__collection", "segment__speaker")
    return annotations.order_by("tier__recording", Coalesce("segment__start", "start"), "pk")
