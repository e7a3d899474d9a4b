"""Estimates how much work it took to correct a test set's clips."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from scoring.counts import count_edits
from timedtext.tokenizer import tokenize
from transcribe.corrections.models import Edit
from transcribe.evaluation.intervals import group_intervals_by_recording
from transcribe.evaluation.models import Clip

# A longer gap between two edits is a break, not editing time.
MAX_EDIT_GAP_SECONDS = 300
# An edit belongs to a clip if the clip is within this distance of the edit's midpoint.
MIDPOINT_TOLERANCE_SECONDS = 0.05


class CorrectionEffort(NamedTuple):
    # None if the clips have no edits.
    changed_word_count: int | None
    # An estimate, because the editor does not record working time. None if there is no data.
    editing_seconds: float | None


def estimate_correction_effort(clips: Sequence[Clip]) -> CorrectionEffort:
    """Sum the changed words and the durations of the edits inside `clips`.

    An edit's duration is the gap since its author's previous edit in the recording. For the first
    edit after a break, it is the median gap.
    """
    clip_intervals = group_intervals_by_recording(
        (clip.recording_id or 0, clip.start or 0, clip.end or 0) for clip in clips
    )
    edits = Edit.objects.filter(recording__in=list(clip_intervals)).order_by("created")
    fields = "author", "recording", "created", "start", "end", "change", "old_text", "text"
    previous_edit_times: dict[tuple[int | None, int], float] = {}
    all_gaps: list[float] = []
    # For each edit inside a clip: its gap, or None after a break.
    clip_edit_gaps: list[float | None] = []
    changed_word_count = 0
    for edit in edits.values_list(*fields, named=True).iterator():
        session_key, edit_time = (edit.author, edit.recording), edit.created.timestamp()
        gap = edit_time - previous_edit_times.get(session_key, 0)
        previous_edit_times[session_key] = edit_time
        is_after_break = gap > MAX_EDIT_GAP_SECONDS
        if not is_after_break:
            all_gaps.append(gap)
        midpoint = (edit.start + edit.end) / 2
        if clip_intervals[edit.recording].overlaps(
            midpoint - MIDPOINT_TOLERANCE_SECONDS, midpoint + MIDPOINT_TOLERANCE_SECONDS
        ):
            clip_edit_gaps.append(None if is_after_break else gap)
            if edit.change:
                counts = count_edits(tokenize(edit.old_text), tokenize(edit.text))
                changed_word_count += counts.errors
    if not clip_edit_gaps:
        return CorrectionEffort(None, None)
    if not all_gaps:
        return CorrectionEffort(changed_word_count, None)
    median_gap = median(all_gaps)
    editing_seconds = sum(median_gap if gap is None else gap for gap in clip_edit_gaps)
    return CorrectionEffort(changed_word_count, editing_seconds)
