"""Restoring annotations when a change, or all of a user's work, is undone."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from django.db.models import Max

from transcribe.accounts.models import User
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.tiers.models import AnnotationRevision
from transcribe.tiers.selectors.annotations import get_last_typed_by
from transcribe.tiers.services.writer import AnnotationWriter


def revert_annotations(changes: Sequence[Change]) -> None:
    """Restore the annotations of the changes that `changes` undo, except those changed since."""
    undo_by_reverted_id = {change.reverts_id: change for change in changes if change.reverts_id}
    revisions = AnnotationRevision.objects.filter(change__in=undo_by_reverted_id).annotate(
        last_id=Max("annotation__revisions")
    )
    revisions_by_undo = defaultdict(list)
    for revision in revisions.select_related("annotation"):
        if revision.change_id and revision.pk == revision.last_id:
            revisions_by_undo[undo_by_reverted_id[revision.change_id]].append(revision)
    for undo, latest_revisions in revisions_by_undo.items():
        writer = AnnotationWriter(undo.recording, undo.author, undo)
        for revision in latest_revisions:
            writer.set_text(revision.annotation, revision.old_text)
            revision.annotation.is_typed = revision.was_typed
        writer.commit()


def revert_user_annotations(author: User, collection: Collection, reviewer: User) -> int:
    """Restore each annotation that `author` typed last to its earlier text. Return their number."""
    annotations, annotation_count = get_last_typed_by(author, collection), 0
    for recording_id in set(annotations.values_list("tier__recording", flat=True)):
        with open_change_writer(recording_id) as change_writer:
            writer = AnnotationWriter(change_writer.recording, reviewer)
            for annotation in annotations.filter(tier__recording=recording_id):
                *_, first_revision = takewhile(
                    lambda revision: revision.author_id == author.pk and not revision.change_id,
                    annotation.revisions.order_by("-pk"),
                )
                writer.set_text(annotation, first_revision.old_text)
                annotation.is_typed = first_revision.was_typed
                annotation_count += 1
            writer.commit()
    return annotation_count
