"""The status of an edit, as the API reports it to its author."""

from typing import Any

from django.utils.translation import gettext as _

from transcribe.corrections.models import Edit
from transcribe.corrections.problems import explain_problem, find_problem_offsets
from transcribe.corrections.selectors.delays import describe_delay
from transcribe.jobs.models import Job
from transcribe.model_registry.selectors import get_active_aligner

COPIED_FIELDS = (
    *("id", "key", "state", "word_ids", "left_id", "right_id", "start", "end"),
    *("text", "old_text", "current_text", "base_revision", "sounds_like", "score"),
)


def explain_edit_state(edit: Edit) -> str:
    """Return the translated reason that `edit` is not accepted, or "" if there is none."""
    if edit.state == Edit.State.CONFLICT:
        return _("Someone changed these words while you were typing. Your text is kept here.")
    if edit.state == Edit.State.FAILED:
        return _("We could not check this. Your text is kept: try again, or send it to a reviewer.")
    if edit.problem is None or edit.state == Edit.State.PENDING:
        return ""
    reason = explain_problem(edit.problem, is_applied=edit.state == Edit.State.FLAGGED)
    if edit.state == Edit.State.REJECTED and edit.reviewer_id:
        return _("A reviewer listened too, and did not accept it.") + " " + reason
    return reason


def build_edit_status(edit: Edit) -> dict[str, Any]:
    """Return the data that `EditSerializer` documents.

    Every poll calls this, and building the dict directly is faster than running the serializer.
    """
    problem = edit.problem and {
        **{name: edit.problem[name] for name in ("kind", "word", "start", "end", "heard")},
        "offset": find_problem_offsets(edit.problem, edit.text),
    }
    return {
        **{name: getattr(edit, name) for name in COPIED_FIELDS},
        "segment": edit.segment_id,
        "next_segments": edit.next_segment_ids,
        "speaker": edit.speaker_id,
        "waiting": _describe_wait(edit) if edit.state == Edit.State.PENDING else "",
        "reason": explain_edit_state(edit),
        "problem": problem,
        "revision": edit.change.revision if edit.change else None,
    }


def _describe_wait(edit: Edit) -> str:
    """Return the cause of a delay or, if the collection has no aligner yet, a job's status."""
    collection = edit.recording.collection
    if get_active_aligner(collection):
        return describe_delay(edit)
    job = collection.jobs.filter(state=Job.State.RUNNING).exclude(kind__in=Job.SHORT_KINDS).first()
    job = job or collection.jobs.filter(kind=Job.Kind.BOOTSTRAP).order_by("pk").last()
    return job.status if job else ""
