"""Voice activity detection, and segmentation of a recording at its pauses."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aligner.progress import ignore_progress
from audio.decode import SAMPLE_RATE
from audio.source import AudioSource
from audio.types import ProgressCallback
from timedtext.records import Segment, Transcript

BLOCK_SECONDS = 120.0
# The detector is recurrent, so each block starts with this much audio that was already processed.
WARMUP_SECONDS = 2.0
MIN_PAUSE_SECONDS = 0.15
SPEECH_PADDING_SECONDS = 0.2
# The range of durations that a person can comfortably transcribe at once.
MIN_SEGMENT_SECONDS, MAX_SEGMENT_SECONDS = 2.0, 12.0
# Between padded regions. A long pause always ends a segment, and a short one ends a segment that
# has the minimum duration.
LONG_PAUSE_SECONDS, SHORT_PAUSE_SECONDS = 1.0, 0.1


class SpeechRegion(NamedTuple):
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


def detect_speech(audio: AudioSource, progress: ProgressCallback) -> Iterator[SpeechRegion]:
    """Yield padded regions of continuous speech, each of at most MAX_SEGMENT_SECONDS."""
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(
        min_silence_duration_ms=round(MIN_PAUSE_SECONDS * 1000),
        speech_pad_ms=round(SPEECH_PADDING_SECONDS * 1000),
        max_speech_duration_s=MAX_SEGMENT_SECONDS,
    )
    block_start = processed_end = 0.0
    while processed_end < audio.duration:
        block_end = min(block_start + BLOCK_SECONDS, audio.duration)
        # Speech that starts after the cutoff may continue past the block, so the next block has it.
        cutoff = block_end if block_end == audio.duration else block_end - 2 * MAX_SEGMENT_SECONDS
        for timestamps in get_speech_timestamps(audio.read(block_start, block_end), options):
            start = block_start + timestamps["start"] / SAMPLE_RATE
            end = min(block_start + timestamps["end"] / SAMPLE_RATE, block_end)
            is_repeated = start < processed_end and end < processed_end + 2 * SPEECH_PADDING_SECONDS
            if start < cutoff and not is_repeated:
                yield SpeechRegion(max(start, processed_end), end)
                processed_end = end
        processed_end = max(processed_end, cutoff)
        block_start = processed_end - WARMUP_SECONDS
        progress(processed_end / audio.duration)


def segment_at_pauses(
    audio: AudioSource, progress: ProgressCallback = ignore_progress
) -> Transcript:
    """Return a transcript of empty segments that cover the speech."""
    return Transcript(tuple(build_empty_segments(list(detect_speech(audio, progress)))))


def build_empty_segments(regions: Sequence[SpeechRegion]) -> list[Segment]:
    """Merge consecutive regions into segments of a comfortable duration."""
    merged: list[SpeechRegion] = []
    for region in regions:
        if merged and _should_merge(merged[-1], region):
            merged[-1] = SpeechRegion(merged[-1].start, region.end)
        else:
            merged.append(region)
    return [Segment(region.start, region.end) for region in merged]


def _should_merge(left: SpeechRegion, right: SpeechRegion) -> bool:
    pause_seconds = right.start - left.end
    if pause_seconds >= LONG_PAUSE_SECONDS or right.end - left.start > MAX_SEGMENT_SECONDS:
        return False
    if min(left.seconds, right.seconds) < MIN_SEGMENT_SECONDS:
        return True
    return pause_seconds < SHORT_PAUSE_SECONDS and left.seconds < 2 * MIN_SEGMENT_SECONDS
