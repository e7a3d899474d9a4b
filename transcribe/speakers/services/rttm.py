"""Imports a diarization that another tool wrote as RTTM."""

from pathlib import PurePath

from timedtext import records
from timedtext.exceptions import FormatError, Message
from timedtext.formats.nist import to_recording_field
from timedtext.formats.rttm import parse_rttm
from timedtext.io.text import decode_text
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.search.services.indexing import index_recording
from transcribe.speakers.selectors.jobs import is_awaiting_alignment
from transcribe.speakers.selectors.labels import LabelSource
from transcribe.speakers.services.labeling import apply_turns

MAX_RTTM_MEGABYTES = 10
MAX_RTTM_BYTES = MAX_RTTM_MEGABYTES * 10**6
MAX_RTTM_SPEAKER_COUNT = 200
# A diarizer pads its last window, so a turn may start slightly after the end of the audio.
DURATION_TOLERANCE_SECONDS = 5.0


def import_rttm(recording: Recording, data: bytes, user: User | None) -> Message:
    """Label the recording from the RTTM file `data`: now, or once its text is aligned."""
    if len(data) > MAX_RTTM_BYTES:
        raise ServiceError("The file is larger than %(limit)s MB.", limit=MAX_RTTM_MEGABYTES)
    if recording.withdrawn:
        raise ServiceError("This recording is withdrawn.")
    turns = _select_turns(recording, data)
    with open_change_writer(recording.pk):
        recording.turn_imports.filter(change=None).delete()
        recording.turn_imports.create(
            turns=[[turn.start, turn.end, turn.speaker] for turn in turns]
        )
        summary = None if is_awaiting_alignment(recording) else apply_pending_turns(recording, user)
    return summary or Message("The speakers will be added when the text is aligned.")


def apply_pending_turns(recording: Recording, user: User | None) -> Message | None:
    """Apply the recording's pending RTTM file and return a summary, or None if it has none."""
    with open_change_writer(recording.pk) as writer:
        if not (turn_import := recording.turn_imports.filter(change=None).first()):
            return None
        turns = [
            records.Segment(start, end, speaker=name) for start, end, name in turn_import.turns
        ]
        changed_count = apply_turns(writer, turns, LabelSource.RTTM)
        turn_import.turns, turn_import.change = [], writer.commit(Change.Kind.DIARIZATION, user)
        turn_import.save()
    index_recording(recording.pk)
    return Message("Sentences that got a speaker from the file: %(count)s.", count=changed_count)


def _select_turns(recording: Recording, data: bytes) -> list[records.Segment]:
    """Return the turns of the file's only recording, or of the one that is named like the audio."""
    try:
        turns_by_name = parse_rttm(decode_text(data)[0])
    except FormatError as error:
        raise ServiceError(error) from error
    name = to_recording_field(PurePath(recording.filename).stem)
    if len(turns_by_name) == 1:
        [name] = turns_by_name
    if not (turns := turns_by_name.get(name)):
        raise ServiceError(
            "The file describes several recordings, and none is called “%(name)s”.", name=name
        )
    if len({turn.speaker for turn in turns}) > MAX_RTTM_SPEAKER_COUNT:
        raise ServiceError(
            "The file has more than %(limit)s speakers.", limit=MAX_RTTM_SPEAKER_COUNT
        )
    if recording.duration and turns[-1].start > recording.duration + DURATION_TOLERANCE_SECONDS:
        raise ServiceError("The file's turns go on after this recording ends.")
    return turns
