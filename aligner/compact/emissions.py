"""The compact network's emissions for a recording. They are too cheap to cache on disk."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession, SessionOptions

from aligner.acoustic.blocks import Block
from aligner.acoustic.emissions import BLANK, Emissions
from aligner.acoustic.levels import compute_levels
from aligner.array_types import Float32Array
from aligner.checkpoint import AlignerModel
from aligner.compact.phone_features import build_feature_matrix
from aligner.compact.spectrogram import compute_spectrogram
from aligner.frames import (
    BLOCK_FRAMES,
    FRAMES_PER_SECOND,
    MARGIN_FRAMES,
    count_frames,
    get_block_indices,
)
from aligner.softmax import compute_log_softmax
from aligner.training.calibration import BOOTSTRAP_THRESHOLDS
from audio.decode import SAMPLE_RATE
from audio.source import AudioSource
from audio.types import ProgressCallback

NETWORK_PATH = Path(__file__).with_name("network.onnx")
INPUT_NAME = "spectrograms"
# The network omits many phones. With this, its greedy decoding has as many as the text.
BLANK_PENALTY_NATS = 1.0
# An hour of emissions, which takes about 100 MB.
MAX_CACHED_BLOCK_COUNT = 130
# The network's deepest layers take frames in pairs.
PADDING_SAMPLES = 2 * SAMPLE_RATE // FRAMES_PER_SECOND


class CompactEmissions:
    """A RecordingEmissions for the phones of `inventory`."""

    def __init__(self, inventory: tuple[str, ...], audio: AudioSource) -> None:
        self.model = AlignerModel(NETWORK_PATH.name, inventory, {}, BOOTSTRAP_THRESHOLDS)
        self._audio, self.duration = audio, audio.duration
        self.frame_count = count_frames(audio.duration)
        self._get_block = lru_cache(MAX_CACHED_BLOCK_COUNT)(self._compute_block)

    def prefetch_emissions(self, start: float, end: float, progress: ProgressCallback) -> None:
        progress(1.0)

    def get_emissions(self, start_frame: int, end_frame: int) -> Emissions:
        class_count = len(self.model.inventory) + 1
        parts = [
            Emissions(
                np.empty((0, class_count), np.float32), np.empty((0, class_count + 1), np.float32)
            )
        ]
        for index, frames in self._split_range(start_frame, end_frame):
            parts.append(self._get_block(index)[0].slice_frames(frames.start, frames.stop))
        return Emissions(*map(np.concatenate, zip(*parts, strict=True)))

    def get_levels(self, start_frame: int, end_frame: int) -> Float32Array:
        parts = [
            self._get_block(index)[1][frames]
            for index, frames in self._split_range(start_frame, end_frame)
        ]
        return np.concatenate([np.empty(0, np.float32), *parts])

    def get_transducer_output(self, start_frame: int, end_frame: int) -> None:
        return None

    def _split_range(self, start_frame: int, end_frame: int) -> list[tuple[int, slice]]:
        """Return the index of each block in the range, with the range's frames within it."""
        return [
            (
                index,
                slice(max(start_frame - index * BLOCK_FRAMES, 0), end_frame - index * BLOCK_FRAMES),
            )
            for index in get_block_indices(start_frame, min(end_frame, self.frame_count))
        ]

    def _compute_block(self, index: int) -> tuple[Emissions, Float32Array]:
        """Return the block's emissions and signal levels."""
        block = Block(self._audio, index)
        samples = block.read_window()
        spectrogram = compute_spectrogram(np.pad(samples, (0, -len(samples) % PADDING_SAMPLES)))
        [ctc_rows], [timing_rows] = _load_session().run(None, {INPUT_NAME: spectrogram[None]})
        matrix = build_feature_matrix(self.model.inventory)
        logits = ctc_rows @ matrix
        logits[:, BLANK] -= BLANK_PENALTY_NATS
        emissions = Emissions(
            compute_log_softmax(logits),
            np.hstack([timing_rows[:, :-1] @ matrix, timing_rows[:, -1:]]),
        )
        start_frame, end_frame = MARGIN_FRAMES, MARGIN_FRAMES + block.frame_count
        levels = compute_levels(samples)[start_frame:end_frame]
        return emissions.slice_frames(start_frame, end_frame), levels


@cache
def _load_session() -> InferenceSession:
    options = SessionOptions()
    # The layers are too small to gain from more threads.
    options.intra_op_num_threads = 1
    return InferenceSession(NETWORK_PATH, options)
