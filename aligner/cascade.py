"""Aligns with the compact model, and falls back to a slower one where it does not fit."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from aligner.acoustic.emissions import RecordingEmissions
from aligner.stated_times.clipping import clip_transcript
from aligner.stated_times.correction import correct_stated_times
from aligner.transcript import align_transcript
from audio.types import ProgressCallback
from lexicon.dictionary import Lexicon
from timedtext.exceptions import DoslovaError
from timedtext.records import Transcript

# A word is doubtful if it was not found, or if its confidence is below this.
MIN_CONFIDENCE = 0.5
# The second term allows for chance in a short text, per square root of its word count.
MAX_DOUBTFUL_FRACTION, DOUBTFUL_COUNT_MARGIN = 0.08, 1.5


@dataclass(frozen=True)
class AlignmentCascade:
    """`load_full` is called only where `compact` is None or does not fit the text."""

    compact: RecordingEmissions | None
    load_full: Callable[[], RecordingEmissions]
    lexicon: Lexicon
    extra_fillers: Sequence[str] = ()

    def correct_times(self, transcript: Transcript, progress: ProgressCallback) -> Transcript:
        def iter_sources() -> Iterator[RecordingEmissions]:
            if self.compact:
                yield self.compact
                # Few stated times, as with long paragraphs, give no model enough evidence.
                with suppress(DoslovaError):
                    clipped = clip_transcript(transcript, self.compact.duration)
                    if self.align_compactly(clipped, progress):
                        return
            yield self.load_full()

        return correct_stated_times(iter_sources(), transcript, self.lexicon, progress)

    def align_words(self, transcript: Transcript, progress: ProgressCallback) -> Transcript:
        return self.align_compactly(transcript, progress) or align_transcript(
            self.load_full(), transcript, self.lexicon, progress, self.extra_fillers
        )

    def align_compactly(
        self, transcript: Transcript, progress: ProgressCallback
    ) -> Transcript | None:
        """Return the compact model's alignment, or None unless it is good."""
        if self.compact is None:
            return None
        aligned = align_transcript(
            self.compact, transcript, self.lexicon, progress, self.extra_fillers
        )
        return aligned if _is_well_aligned(aligned) else None


def _is_well_aligned(transcript: Transcript) -> bool:
    doubts = [
        not word.timed or (word.confidence or 0) < MIN_CONFIDENCE
        for word in transcript.iter_words()
    ]
    margin = DOUBTFUL_COUNT_MARGIN * math.sqrt(len(doubts))
    return sum(doubts) <= MAX_DOUBTFUL_FRACTION * len(doubts) + margin
