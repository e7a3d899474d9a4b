"""Seeds repetitions of the demo recording: 4 hours, 1 minute, and 4 hours with two speakers.

Run it with `run_site_module`.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import av

from audio.peaks import PEAKS_PER_SECOND
from audio.playback import (
    MUXER_OPTIONS,
    PLAYBACK_SAMPLE_RATE,
    PLAYBACK_SUFFIX,
    create_playback_copy,
)
from timedtext.formats.registry import read_transcript
from timedtext.records import Origin, Phone, Segment, Word
from transcribe.core.storage import file_storage
from transcribe.corpus.models.change import Change
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.services.collections import create_collection
from transcribe.corpus.services.speakers import get_or_create_speaker
from transcribe.imports.services.demo import DEMO_DIRECTORY
from transcribe.search.services.indexing import index_stale_recordings

INTERVIEW_TITLE = "4-hour interview"
SECONDS_BY_TITLE = {"4 hours": 4 * 3600, "1 minute": 60, INTERVIEW_TITLE: 4 * 3600}
# The speakers of the interview's segments, repeated: a question, and an answer of seven sentences.
SPEAKER_CYCLE = ("Interviewer", *["Narrator"] * 7)
# A whole number of AAC frames, slightly shorter than the demo recording, which ends in silence.
LOOP_SECONDS = 149.6


def repeat_audio(source: Path, target: Path, seconds: float) -> None:
    """Loop the playback copy `source` for `seconds`. Copying packets avoids slow re-encoding."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with (
        av.open(str(source)) as source_container,
        av.open(str(target), "w", container_options=MUXER_OPTIONS) as target_container,
    ):
        source_track = source_container.streams.audio[0]
        target_track = target_container.add_stream_from_template(source_track)
        assert source_track.time_base
        frame_size = source_track.frame_size
        payloads = [bytes(packet) for packet in source_container.demux(source_track)][1:]
        loop_frame_count = round(LOOP_SECONDS * PLAYBACK_SAMPLE_RATE / frame_size)
        for index in range(round(seconds * PLAYBACK_SAMPLE_RATE / frame_size)):
            packet = av.Packet(payloads[index % loop_frame_count])
            packet.stream, packet.time_base = target_track, source_track.time_base
            packet.duration = frame_size
            packet.pts = packet.dts = index * frame_size
            target_container.mux(packet)


def _copy_word(word: Word, offset_seconds: float, origin: Origin) -> Word:
    """Shift `word`, and give it one phone per letter so that its row has a realistic size."""
    start, end = word.start + offset_seconds, word.end + offset_seconds
    phone_seconds = (end - start) / len(word.wordform)
    phones = tuple(
        Phone(letter, start + index * phone_seconds, start + (index + 1) * phone_seconds)
        for index, letter in enumerate(word.wordform)
    )
    return replace(word, start=start, end=end, origin=origin, phones=phones)


def repeat_segments(segments: tuple[Segment, ...], seconds: float) -> Iterator[Segment]:
    """Loop `segments` for `seconds`. The repetitions are alternately automatic and manual."""
    for repetition in count():
        offset = repetition * LOOP_SECONDS
        origin = Origin.IMPORTED if repetition % 2 else Origin.MACHINE
        for segment in segments:
            if segment.end + offset > seconds:
                return
            words = tuple(_copy_word(word, offset, origin) for word in segment.words)
            yield Segment(segment.start + offset, segment.end + offset, words)


def main() -> None:
    collection = create_collection("Long", "en")
    demo_segments = read_transcript(DEMO_DIRECTORY / "talk.json").segments
    with TemporaryDirectory() as temp_directory:
        demo_path = Path(temp_directory) / f"talk{PLAYBACK_SUFFIX}"
        demo_peaks = create_playback_copy(DEMO_DIRECTORY / "talk.opus", demo_path).peaks
        loop_peaks = demo_peaks[: round(LOOP_SECONDS * PEAKS_PER_SECOND)]
        for title, seconds in SECONDS_BY_TITLE.items():
            playback_key, peaks_key = f"{seconds}{PLAYBACK_SUFFIX}", f"{seconds}.peaks"
            if not (playback_path := file_storage.get_local_path(playback_key)).exists():
                repeat_audio(demo_path, playback_path, seconds)
            peaks = (loop_peaks * int(seconds // LOOP_SECONDS + 1))[: seconds * PEAKS_PER_SECOND]
            file_storage.get_local_path(peaks_key).write_bytes(peaks)
            recording = collection.recordings.create(
                title=title,
                checksum=title,
                duration=seconds,
                playback=playback_key,
                peaks=peaks_key,
            )
            names = SPEAKER_CYCLE if title == INTERVIEW_TITLE else ("",)
            speakers = cycle([get_or_create_speaker(recording, name) for name in names])
            with open_change_writer(recording.pk) as writer:
                for segment in repeat_segments(demo_segments, seconds):
                    speaker_id = speaker.pk if (speaker := next(speakers)) else None
                    writer.add_segment(segment.start, segment.end, segment.words, speaker_id)
                writer.commit(Change.Kind.IMPORT)
    # The scheduler would otherwise do this during the measurement.
    index_stale_recordings()
