"""Packs speech regions into chunks of at most 30 s, Whisper's input size, omitting the silence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from audio.source import AudioSource
from audio.types import Waveform
from recognizer.vad import SPEECH_PADDING_SECONDS, SpeechRegion
from timedtext.records import Segment

MAX_CHUNK_SECONDS = 29.0
# From this duration on, a chunk may end early at a longer pause.
MIN_EARLY_SPLIT_SECONDS = 20.0
# A shorter region without text is a breath or a click.
MIN_UNTRANSCRIBED_REGION_SECONDS = 2 * SPEECH_PADDING_SECONDS + 0.4
# A shorter tail without text means that the last word's time is too early.
MIN_UNTRANSCRIBED_TAIL_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class Chunk:
    """Regions of a recording that a model receives concatenated."""

    regions: tuple[SpeechRegion, ...]

    @property
    def seconds(self) -> float:
        return sum(region.seconds for region in self.regions)

    def read_samples(self, audio: AudioSource) -> Waveform:
        return np.concatenate([audio.read(*region) for region in self.regions])

    def split_in_half(self) -> tuple[Chunk, Chunk]:
        middle = len(self.regions) // 2
        return Chunk(self.regions[:middle]), Chunk(self.regions[middle:])

    def map_to_recording(self, start: float, end: float) -> SpeechRegion:
        """Convert a span of the chunk to recording time, within the region it overlaps most."""
        offsets = accumulate((region.seconds for region in self.regions), initial=0.0)

        def compute_overlap(item: tuple[SpeechRegion, float]) -> float:
            region, offset = item
            return min(end, offset + region.seconds) - max(start, offset)

        region, offset = max(zip(self.regions, offsets, strict=False), key=compute_overlap)
        start, end = (
            min(max(region.start + time - offset, region.start), region.end)
            for time in (start, end)
        )
        return SpeechRegion(round(start, 3), round(end, 3))

    def remove_transcribed(self, segments: Sequence[Segment]) -> Chunk:
        """Return the speech that `segments` do not cover: whole regions, and long region tails."""
        remainders = []
        for region in self.regions:
            ends = [
                segment.end
                for segment in segments
                if region.start <= (segment.start + segment.end) / 2 <= region.end
            ]
            remainder = SpeechRegion(max(ends, default=region.start), region.end)
            min_seconds = (
                MIN_UNTRANSCRIBED_TAIL_SECONDS if ends else MIN_UNTRANSCRIBED_REGION_SECONDS
            )
            if remainder.seconds >= min_seconds:
                remainders.append(remainder)
        return Chunk(tuple(remainders))


def pack_chunks(regions: Sequence[SpeechRegion]) -> Iterator[Chunk]:
    """Group consecutive regions into chunks, each split at the longest eligible pause."""
    start = 0
    while start < len(regions):
        # The (pause in seconds, region index) of each eligible split.
        splits = []
        end, seconds = start + 1, regions[start].seconds
        while end < len(regions):
            if seconds >= MIN_EARLY_SPLIT_SECONDS:
                splits.append((regions[end].start - regions[end - 1].end, end))
            seconds += regions[end].seconds
            if seconds > MAX_CHUNK_SECONDS:
                _, end = max(splits, default=(0, end))
                break
            end += 1
        yield Chunk(tuple(regions[start:end]))
        start = end
