"""Save a structure operation and apply it, or queue it if it needs the aligner."""

from typing import Any

from django.db import transaction

from timedtext.exceptions import to_message
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import ChangeWriter, open_change_writer
from transcribe.corpus.services.speakers import get_or_create_speaker
from transcribe.corrections.limits import MAX_EDIT_DURATION_SECONDS
from transcribe.corrections.models import Operation
from transcribe.corrections.selectors.operations import anchor_operation
from transcribe.corrections.services.queueing import queue_alignment
from transcribe.corrections.services.structure import assign_speaker, join_segments, split_segment

MIN_SEGMENT_SECONDS = 0.1


def submit_operation(recording: Recording, author: User, **fields: Any) -> tuple[Operation, bool]:
    """Return the operation that has `fields["key"]`, and whether this call created it.

    `fields` is the validated data of `NewOperationSerializer`.
    """
    with open_change_writer(recording.pk) as writer:
        if duplicate := Operation.objects.filter(key=fields["key"]).first():
            if (duplicate.author_id, duplicate.recording_id) != (author.pk, recording.pk):
                raise ServiceError("That key belongs to another edit.")
            return duplicate, False
        operation = _build_operation(writer.recording, author, fields)
        parts = anchor_operation(operation)
        operation.save()
        match operation.kind:
            case Operation.Kind.SPLIT:
                kind = split_segment(writer, parts[0].segment, parts[0].word_range.start)
            case Operation.Kind.JOIN:
                kind = join_segments(writer, [part.segment for part in parts])
            case Operation.Kind.ASSIGN:
                speaker = get_or_create_speaker(recording, fields["speaker"])
                kind = assign_speaker(writer, parts, speaker.pk if speaker else None)
            case _:
                queue_alignment(operation.pk)
                return operation, True
        complete_operation(writer, operation, kind)
    return operation, True


def complete_operation(
    writer: ChangeWriter, operation: Operation, kind: Change.Kind | None
) -> None:
    """Commit the updates in `writer` as a change of `kind`. None means that there are none."""
    operation.change = writer.commit(kind, operation.author) if kind else None
    operation.state = Operation.State.APPLIED if kind else Operation.State.UNCHANGED
    operation.save(update_fields=["change", "state"])


@transaction.atomic
def fail_operation(operation: Operation, error: ServiceError) -> None:
    pending_operation = Operation.objects.filter(pk=operation.pk, state=Operation.State.PENDING)
    pending_operation.update(state=Operation.State.FAILED, error=to_message(error).to_json())


def _build_operation(recording: Recording, author: User, fields: dict[str, Any]) -> Operation:
    """Return an unsaved operation, or raise if `fields` do not fit the recording."""
    segment_ids = [fields["segment"], *fields["next_segments"]]
    if fields["base_revision"] > recording.revision:
        raise ServiceError("The recording has no such revision.")
    if recording.segments.filter(pk__in=segment_ids).count() != len(segment_ids):
        raise ServiceError("The recording has no such segment.")
    operation = Operation(
        recording=recording,
        author=author,
        segment_ids=segment_ids,
        **{name: fields[name] for name in ("key", "kind", "base_revision", "word_ids")},
    )
    if operation.kind == Operation.Kind.RETIME:
        operation.start, operation.end = fields["start"], min(fields["end"], recording.duration)
        if not MIN_SEGMENT_SECONDS <= operation.end - operation.start <= MAX_EDIT_DURATION_SECONDS:
            raise ServiceError(
                "A sentence must lie within the recording, and last from %(minimum)s to"
                " %(maximum)s seconds.",
                minimum=MIN_SEGMENT_SECONDS,
                maximum=MAX_EDIT_DURATION_SECONDS,
            )
    return operation
