"""The transcript delta: what changed in a recording after the revision that an editor has."""

from operator import attrgetter
from typing import Any

from timedtext.tokenizer import list_separators
from transcribe.accounts.models import User
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.speakers import get_speaker_names
from transcribe.corpus.word_rows import WordRow
from transcribe.corrections.selectors.edit_status import build_edit_status
from transcribe.corrections.selectors.edits import list_open_edits
from transcribe.jobs.recording_status import get_recording_status


def build_transcript_delta(
    recording: Recording, user: User | None, since: int | None
) -> dict[str, Any]:
    """Return the data that `TranscriptDeltaSerializer` documents.

    With `since` None, it holds the whole transcript.
    """
    # The revision was read first and the edits are read last, so a concurrent change is sent twice
    # or in the next delta, but never lost.
    segments = _list_changed_segments(recording, -1 if since is None else since)
    return {
        "revision": recording.revision,
        "segments": [
            {
                "id": segment.pk,
                "start": segment.start,
                "end": segment.end,
                "speaker": segment.speaker,
                "words": _serialize_words(segment.rows),
            }
            for segment in segments
            if not segment.removed
        ],
        "removed": [segment.pk for segment in segments if segment.removed and since is not None],
        "edits": [build_edit_status(edit) for edit in list_open_edits(recording, user)],
        **get_recording_progress(recording, user),
    }


def get_recording_progress(recording: Recording, user: User | None = None) -> dict[str, Any]:
    """Return the data that `RecordingProgressSerializer` documents."""
    status = get_recording_status(recording, user)
    return {
        "state": status.state,
        "status": status.message,
        "speakers": [
            {"id": pk, "name": name} for pk, name in get_speaker_names(recording, user).items()
        ],
        "restricted": [{"start": start, "end": end} for start, end in recording.restricted],
    }


def _list_changed_segments(recording: Recording, since: int) -> list[Any]:
    """Return named tuples in time order. Model instances are slower to build."""
    if since >= recording.revision:
        return []
    segments = Segment.objects.filter(recording=recording.pk, revision__gt=since)
    values = segments.values_list("pk", "start", "end", "speaker", "rows", "removed", named=True)
    return sorted(values, key=attrgetter("start", "pk"))


def _serialize_words(rows: list[WordRow]) -> list[list[Any]]:
    """Return the arrays that `TimedSegmentSerializer.words` documents."""
    occurrences = [row.occurrence for row in rows]
    is_unspaced = [False, *(not separator for separator in list_separators(occurrences))]
    return [
        [
            row.id,
            row.occurrence,
            row.start,
            row.end,
            row.origin,
            row.check,
            row.confidence,
            int(no_space_before),
        ]
        for row, no_space_before in zip(rows, is_unspaced, strict=False)
    ]
