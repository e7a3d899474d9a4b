"""Storing a file's tiers, and merging them with those that the recording has."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field

from timedtext.records import Transcript
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.tiers.anchoring import AnchoredAnnotation, AnchoredTier
from transcribe.tiers.models import Annotation, AnnotationTier
from transcribe.tiers.selectors.differences import (
    AnnotationGroup,
    anchor_transcript_tiers,
    iter_annotation_groups,
)
from transcribe.tiers.services.writer import AnnotationWriter


@dataclass(frozen=True)
class TierMergeResult:
    # The start of each group of annotations that the file replaced, and of each that was protected.
    replaced_times: list[float] = field(default_factory=list)
    protected_times: list[float] = field(default_factory=list)


def save_extra_tiers(
    recording: Recording,
    transcript: Transcript,
    change: Change | None = None,
    is_protected: Callable[[Annotation], bool] = lambda annotation: annotation.is_typed,
) -> TierMergeResult:
    """Store the tiers of `transcript`, whose segments must have been committed.

    They replace the stored annotations with the same labels, except where one `is_protected`.
    `change` is the import over an existing transcript, to which the revisions are attributed.
    """
    result = TierMergeResult()
    if not (transcript.tiers or transcript.elan_template):
        return result
    anchored_tiers = anchor_transcript_tiers(recording, transcript)
    tiers = {tier.record.name: _save_tier(recording, tier) for tier in anchored_tiers}
    # A removed annotation is protected too: its deletion is a user's work.
    removed = Annotation.objects.filter(tier__recording=recording, is_removed=True)
    deletions = {
        (item.tier.label, item.segment_id)
        for item in removed.select_related("tier")
        if item.segment_id and is_protected(item)
    }
    writer = AnnotationWriter(recording, change.author if change else None, change)
    for group in iter_annotation_groups(recording, transcript, anchored_tiers):
        if not group.has_text_difference and group.stored:
            _update_times(writer, group)
        elif any(map(is_protected, group.stored)) or (
            not group.stored and (group.label, group.imported[0][1].segment_id) in deletions
        ):
            result.protected_times.append(group.start)
        else:
            result.replaced_times.extend([group.start] if group.has_text_difference else [])
            _replace_group(writer, group, tiers, is_logged=change is not None)
    tier_set = writer.commit()
    if transcript.elan_template:
        tier_set.elan_template = transcript.elan_template
        tier_set.save(update_fields=["elan_template"])
    return result


def _save_tier(recording: Recording, tier: AnchoredTier) -> AnnotationTier:
    # A tier that the editor shows may have typed text, so it stays visible.
    updates = tier.fields
    if not tier.is_editable:
        del updates["is_editable"]
    stored_tier, _is_created = recording.annotation_tiers.update_or_create(
        name=tier.record.name, defaults=updates, create_defaults=tier.fields
    )
    return stored_tier


def _update_times(writer: AnnotationWriter, group: AnnotationGroup) -> None:
    """Take the file's times for the annotations that do not move with their segment."""
    if len(group.stored) == len(group.imported):
        for stored, (_, imported) in zip(group.stored, group.imported, strict=True):
            times = imported.start, imported.end
            if stored.start_fraction is None and (stored.start, stored.end) != times:
                stored.start, stored.end = times
                writer.add(stored)


def _replace_group(
    writer: AnnotationWriter,
    group: AnnotationGroup,
    tiers: Mapping[str, AnnotationTier],
    is_logged: bool,
) -> None:
    if len(group.stored) == len(group.imported) == 1:
        [stored], [(_, imported)] = group.stored, group.imported
        if stored.start_fraction is not None or _has_same_times(stored, imported):
            writer.set_text(stored, imported.text)
            return
    for stored in group.stored:
        writer.set_text(stored, "")
    for tier_name, imported in group.imported:
        annotation = Annotation(
            tier=tiers[tier_name], original_segment_id=imported.segment_id, **asdict(imported)
        )
        if is_logged and imported.text:
            annotation.text = ""
            writer.set_text(annotation, imported.text)
        else:
            writer.add(annotation)


def _has_same_times(stored: Annotation, imported: AnchoredAnnotation) -> bool:
    return (stored.start, stored.end) == (imported.start, imported.end)
