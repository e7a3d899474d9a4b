"""Typing annotations, and adding tiers."""

import unicodedata
from dataclasses import dataclass

from timedtext.tiers.hierarchy import ASSOCIATION
from timedtext.tiers.roles import NATIVE_NAME
from timedtext.tiers.template import parse_template
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.tiers.models import Annotation, AnnotationTier
from transcribe.tiers.selectors.annotations import get_editable_labels
from transcribe.tiers.selectors.export import get_elan_template
from transcribe.tiers.services.following import find_successor
from transcribe.tiers.services.writer import AnnotationWriter, is_annotation_restricted

MAX_EDITABLE_LABEL_COUNT = 20


@dataclass(frozen=True)
class SaveResult:
    annotation: Annotation
    # Another user changed the text first. `annotation` has their text, and nothing was saved.
    has_conflict: bool = False


def normalize_text(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def add_tier(recording: Recording, name: str) -> None:
    """Add a tier with one annotation per sentence, unless the editor shows one called `name`."""
    name = normalize_text(name)
    if "@" in name or NATIVE_NAME.fullmatch(name):
        raise ServiceError("“%(name)s” is reserved for speech. Choose another name.", name=name)
    with open_change_writer(recording.pk) as writer:
        labels = get_editable_labels(recording)
        if name in labels:
            return
        if len(labels) >= MAX_EDITABLE_LABEL_COUNT:
            raise ServiceError(
                "A recording may have %(limit)d lines for translations and notes.",
                limit=MAX_EDITABLE_LABEL_COUNT,
            )
        template = parse_template(get_elan_template(recording))
        if recording.annotation_tiers.filter(label=name).exists() or any(
            name == group.text_tier.partition("@")[0] for group in template.speech_tiers
        ):
            raise ServiceError("The recording already has a tier “%(name)s”.", name=name)
        recording.annotation_tiers.create(
            name=name, label=name, is_editable=True, constraint=ASSOCIATION, kind=name
        )
        AnnotationWriter(writer.recording).commit()


def save_annotation(
    recording: Recording,
    author: User,
    segment_id: int,
    label: str,
    text: str,
    base_text: str,
    annotation_id: int | None = None,
) -> SaveResult:
    """Replace an annotation's text if it is still `base_text`. Repeating a call changes nothing.

    Without `annotation_id`, this is the segment's first annotation with `label`, or a new one.
    """
    text = normalize_text(text)
    with open_change_writer(recording.pk) as writer:
        if annotation_id:
            annotation = _load_annotation(recording, annotation_id)
        else:
            annotation = _load_or_build_annotation(recording, segment_id, label)
        if is_annotation_restricted(writer.recording, annotation):
            raise ServiceError("This sentence is partly restricted, so it cannot be annotated.")
        if annotation.text == text:
            return SaveResult(annotation)
        if annotation.text != normalize_text(base_text):
            return SaveResult(annotation, has_conflict=True)
        if annotation.segment and annotation.start_fraction is not None:
            # The text may describe the whole segment, even if that is split later.
            annotation.start = min(annotation.start, annotation.segment.start)
            annotation.end = max(annotation.end, annotation.segment.end)
        annotation_writer = AnnotationWriter(writer.recording, author)
        annotation_writer.set_text(annotation, text)
        annotation_writer.commit()
    return SaveResult(annotation)


def _load_annotation(recording: Recording, annotation_id: int) -> Annotation:
    annotations = Annotation.objects.filter(tier__recording=recording, tier__is_editable=True)
    if annotation := annotations.filter(pk=annotation_id).first():
        return annotation
    raise ServiceError("The recording has no such annotation.")


def _load_or_build_annotation(recording: Recording, segment_id: int, label: str) -> Annotation:
    tiers = list(recording.annotation_tiers.filter(label=label, is_editable=True))
    if not tiers:
        raise ServiceError("The recording has no tier “%(name)s”.", name=label)
    original = recording.segments.filter(pk=segment_id).first()
    if original is None:
        raise ServiceError("The recording has no such segment.")
    annotations = Annotation.objects.filter(tier__in=tiers).order_by("is_removed", "start", "pk")
    # The segment may have been joined to another while the user typed.
    if original.removed:
        annotations = annotations.filter(original_segment=original)
    else:
        annotations = annotations.filter(segment=original)
    return annotations.first() or Annotation(
        tier=_select_tier(tiers, original),
        start=original.start,
        end=original.end,
        segment=find_successor(original) if original.removed else original,
        original_segment=original,
        start_fraction=0,
        end_fraction=1,
    )


def _select_tier(tiers: list[AnnotationTier], segment: Segment) -> AnnotationTier:
    """Return the tier of the segment's speaker, or else the first."""
    speaker = str(segment.speaker or "")
    return max(tiers, key=lambda tier: tier.speaker == speaker)
