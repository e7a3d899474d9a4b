"""A recording's emissions, computed one block at a time and cached on disk.

Reading cached emissions does not import torch.
"""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.blocks import Block
from aligner.acoustic.emissions import Emissions
from aligner.acoustic.levels import compute_levels
from aligner.array_types import Float32Array
from aligner.checkpoint import AlignerModel
from aligner.frames import (
    BLOCK_FRAMES,
    BLOCK_SECONDS,
    FRAMES_PER_SECOND,
    MARGIN_FRAMES,
    TIMING_FRAMES_PER_FRAME,
    count_frames,
    get_block_indices,
    round_to_frame,
)
from aligner.progress import ignore_progress
from aligner.transducer.frames import compute_transducer_frames
from aligner.transducer.output import TransducerOutput, concatenate_outputs
from audio.source import AudioSource
from audio.types import ProgressCallback

if TYPE_CHECKING:
    from aligner.acoustic.features import AcousticFeatures
    from aligner.acoustic.heads import AcousticHeads

# Silencing replaces whole codec frames, so it also alters samples just outside its span.
SILENCE_PADDING_SECONDS = 0.25
# The producer of the cached signal levels, which depend on no model.
LEVELS_PRODUCER = "levels"


class CachedEmissions:
    """An EmissionSource that computes missing blocks on demand. `key` identifies the audio.

    `silenced_spans` are the (start, end) seconds in which `audio` is silent although the audio that
    `key` names is not. Only blocks whose input window overlaps one are cached separately.

    A block of emissions is a float16 matrix in row-major order, with one row per frame. The
    transducer's output and the signal levels do not depend on the heads, so all models share them.
    """

    def __init__(
        self,
        model: AlignerModel,
        audio: AudioSource,
        key: str,
        cache: BlockCache,
        silenced_spans: Sequence[Sequence[float]] = (),
    ) -> None:
        self.model = model
        self.audio = audio
        self.frame_count = count_frames(audio.duration)
        self._key = key
        self._cache = cache
        self._silenced_spans = sorted((float(start), float(end)) for start, end in silenced_spans)

    @property
    def duration(self) -> float:
        return self.audio.duration

    def has_missing_blocks(self, start: float, end: float) -> bool:
        """Return whether reading from `start` to `end`, in seconds, would read the audio."""
        return bool(self._find_missing_blocks(start, end))

    def prefetch_emissions(
        self, start: float, end: float, progress: ProgressCallback = ignore_progress
    ) -> None:
        """Compute and cache the missing blocks from `start` to `end`, in seconds."""
        missing_blocks = self._find_missing_blocks(start, end)
        for completed_count, block in enumerate(missing_blocks):
            progress(completed_count / len(missing_blocks))
            # Another process may have computed it in the meantime.
            if not self._is_cached(self.model.version, block):
                self._compute_emissions(block)
            if self.model.transducer and not self._is_cached(self.model.transducer, block):
                self._compute_transducer_output(block)
            if not self._is_cached(LEVELS_PRODUCER, block):
                self._compute_levels(block)
        progress(1.0)

    def get_levels(self, start_frame: int, end_frame: int) -> Float32Array:
        """Return the RMS level, in decibels of full scale, of each frame in the range."""
        block_levels = [np.empty(0, np.float16)]
        for block in self._list_blocks(start_frame, end_frame):
            key = self._get_cache_key(LEVELS_PRODUCER, block)
            data = self._cache.read_block(key, 0, block.frame_count * np.float16().itemsize)
            block_levels.append(np.frombuffer(data or self._compute_levels(block), np.float16))
        offset = start_frame // BLOCK_FRAMES * BLOCK_FRAMES
        levels = np.concatenate(block_levels).astype(np.float32)
        return levels[start_frame - offset : end_frame - offset]

    def get_emissions(self, start_frame: int, end_frame: int) -> Emissions:
        """Return the emissions of [start_frame, end_frame), truncated at the end of the audio."""
        class_count = len(self.model.inventory) + 1
        # A row holds a frame's CTC log probabilities, then the values of its timing frames.
        column_count = class_count + TIMING_FRAMES_PER_FRAME * (class_count + 1)
        block_rows = [np.empty((0, column_count), np.float32)]
        for block in self._list_blocks(start_frame, end_frame):
            offset = block.index * BLOCK_FRAMES
            start_row = max(start_frame - offset, 0)
            end_row = min(end_frame - offset, block.frame_count)
            block_rows.append(self._read_rows(block, column_count, start_row, end_row))
        rows = np.concatenate(block_rows)
        return Emissions(rows[:, :class_count], rows[:, class_count:].reshape(-1, class_count + 1))

    def get_transducer_output(self, start_frame: int, end_frame: int) -> TransducerOutput | None:
        blocks = self._list_blocks(start_frame, end_frame) if self.model.transducer else []
        outputs = [
            TransducerOutput.from_bytes(
                self._cache.read_block(self._get_cache_key(self.model.transducer, block))
                or self._compute_transducer_output(block)
            )
            for block in blocks
        ]
        return concatenate_outputs(outputs) if outputs else None

    def _read_rows(
        self, block: Block, column_count: int, start_row: int, end_row: int
    ) -> Float32Array:
        row_bytes = column_count * np.float16().itemsize
        offset, byte_count = start_row * row_bytes, (end_row - start_row) * row_bytes
        key = self._get_cache_key(self.model.version, block)
        if (data := self._cache.read_block(key, offset, byte_count)) is None:
            data = self._compute_emissions(block)[offset : offset + byte_count]
        return np.frombuffer(data, np.float16).reshape(-1, column_count).astype(np.float32)

    def _list_blocks(self, start_frame: int, end_frame: int) -> list[Block]:
        indices = get_block_indices(start_frame, min(end_frame, self.frame_count))
        return [Block(self.audio, index) for index in indices]

    def _is_cached(self, producer: str, block: Block) -> bool:
        return self._cache.has_block(self._get_cache_key(producer, block))

    def _find_missing_blocks(self, start: float, end: float) -> list[Block]:
        end = min(end, self.frame_count / FRAMES_PER_SECOND)
        blocks = self._list_blocks(round_to_frame(start), round_to_frame(end))
        producers = list(filter(None, (self.model.version, self.model.transducer, LEVELS_PRODUCER)))
        return [
            block
            for block in blocks
            if not all(self._is_cached(producer, block) for producer in producers)
        ]

    def _get_cache_key(self, producer: str, block: Block) -> str:
        """`producer` is the model's version, the transducer's name, or LEVELS_PRODUCER."""
        prefix = hashlib.sha256(f"{producer} {self._key}".encode()).hexdigest()[:32]
        window_start, window_end = block.window
        overlapping_spans = [
            (start, end)
            for start, end in self._silenced_spans
            if start - SILENCE_PADDING_SECONDS < window_end
            and window_start < end + SILENCE_PADDING_SECONDS
        ]
        if not overlapping_spans:
            return f"{prefix}-{block.index}"
        span_digest = hashlib.sha256(repr(overlapping_spans).encode()).hexdigest()[:16]
        return f"{prefix}-{block.index}-{span_digest}"

    def _list_batch(self, producer: str, block: Block) -> list[Block]:
        """Return `block`, and the next uncached blocks that a GPU encodes together with it."""
        from aligner.acoustic.precision import select_backend  # Imports torch.

        end_frame = (block.index + select_backend().batch_size) * BLOCK_FRAMES
        next_blocks = self._list_blocks((block.index + 1) * BLOCK_FRAMES, end_frame)
        return [block, *(item for item in next_blocks if not self._is_cached(producer, item))]

    def _compute_emissions(self, block: Block) -> bytes:
        from aligner.acoustic.encoder import compute_feature_batch  # Imports torch.

        blocks = self._list_batch(self.model.version, block)
        batch = compute_feature_batch(self.model.encoder, [item.read_window() for item in blocks])
        data, *_ = map(self._store_emissions, blocks, batch, strict=True)
        return data

    def _store_emissions(self, block: Block, features: AcousticFeatures) -> bytes:
        heads = load_heads(self.model, block.get_fold(self.model.fold_count))
        emissions = heads.compute_emissions(features)
        emissions = emissions.slice_frames(MARGIN_FRAMES, MARGIN_FRAMES + block.frame_count)
        timing_rows = emissions.timing_log_likelihoods.reshape(block.frame_count, -1)
        data = np.hstack([emissions.ctc_log_probs, timing_rows]).astype(np.float16).tobytes()
        self._cache.write_block(self._get_cache_key(self.model.version, block), data)
        return data

    def _compute_levels(self, block: Block) -> bytes:
        start = block.index * BLOCK_SECONDS
        samples = self.audio.read(start, start + block.frame_count / FRAMES_PER_SECOND)
        data = compute_levels(samples).astype(np.float16).tobytes()
        self._cache.write_block(self._get_cache_key(LEVELS_PRODUCER, block), data)
        return data

    def _compute_transducer_output(self, block: Block) -> bytes:
        name = self.model.transducer
        blocks = self._list_batch(name, block)
        batch = compute_transducer_frames(name, [item.read_window() for item in blocks])
        data, *_ = map(self._store_transducer_output, blocks, batch, strict=True)
        return data

    def _store_transducer_output(self, block: Block, frames: Float32Array) -> bytes:
        from aligner.transducer.greedy import decode_frames  # Imports ONNX Runtime.

        output = decode_frames(self.model.transducer, frames, block.window[0])
        data = output.remove_margins().to_bytes()
        self._cache.write_block(self._get_cache_key(self.model.transducer, block), data)
        return data


@lru_cache(8)
def load_heads(model: AlignerModel, fold: int) -> AcousticHeads:
    from aligner.acoustic.heads import AcousticHeads  # Imports torch.

    return AcousticHeads.from_weights(model.get_fold_weights(fold))
