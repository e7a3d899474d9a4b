"""The fixed blocks into which a recording is divided, and the audio that is encoded for each."""

from dataclasses import dataclass

from aligner.frames import BLOCK_FRAMES, FRAMES_PER_SECOND, MARGIN_FRAMES, count_frames
from audio.source import AudioSource
from audio.types import Waveform

# Whisper was never trained on short input, and is more accurate if it is padded with silence.
MIN_WINDOW_FRAMES = 8 * FRAMES_PER_SECOND


@dataclass(frozen=True, slots=True)
class Block:
    audio: AudioSource
    index: int

    @property
    def frame_count(self) -> int:
        return min(BLOCK_FRAMES, count_frames(self.audio.duration) - self.index * BLOCK_FRAMES)

    @property
    def window(self) -> tuple[float, float]:
        """The start and end, in seconds, of the block with its margins."""
        start_frame = self.index * BLOCK_FRAMES - MARGIN_FRAMES
        end_frame = start_frame + max(self.frame_count + 2 * MARGIN_FRAMES, MIN_WINDOW_FRAMES)
        return start_frame / FRAMES_PER_SECOND, end_frame / FRAMES_PER_SECOND

    def read_window(self) -> Waveform:
        return self.audio.read(*self.window)

    def get_fold(self, fold_count: int) -> int:
        """Return the fold whose heads score this block, and never train on its draft.

        The duration varies the fold of the first block, since short recordings often open alike.
        """
        return (self.index + round(self.audio.duration)) % fold_count
