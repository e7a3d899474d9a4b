"""What is cached of the transducer: its input frames, and the tokens of its greedy decoding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load, save

from aligner.array_types import Float32Array
from aligner.frames import BLOCK_SECONDS, MARGIN_SECONDS

FRAME_SECONDS = 0.08
# The frames of a block's window that belong to the block. The margin lasts 12.5 frames.
MARGIN_FRAME_COUNT = int(MARGIN_SECONDS / FRAME_SECONDS)
BLOCK_FRAME_COUNT = round(BLOCK_SECONDS / FRAME_SECONDS)
BLOCK_FRAME_SLICE = slice(MARGIN_FRAME_COUNT, MARGIN_FRAME_COUNT + BLOCK_FRAME_COUNT)

TOKEN_DTYPE = np.dtype(
    [("id", "<i4"), ("frame", "<i4"), ("frame_count", "<i4"), ("log_prob", "<f4")]
)


class TransducerOutput(NamedTuple):
    # The time of the first frame, in seconds.
    start: float
    # Shape (frame_count, width), in float16.
    frames: np.ndarray
    # Shape (frame_count,): the log-probability of the decoding's steps at each frame.
    path_log_probs: Float32Array
    # Shape (token_count,), of TOKEN_DTYPE, in time order. A token's frame indexes `frames`.
    tokens: np.ndarray

    def remove_margins(self) -> TransducerOutput:
        """Return the part of a window's output that belongs to its block."""
        frames = self.frames[BLOCK_FRAME_SLICE]
        tokens = _shift_tokens(self.tokens, -MARGIN_FRAME_COUNT)
        is_inside = (tokens["frame"] >= 0) & (tokens["frame"] < len(frames))
        start = self.start + MARGIN_FRAME_COUNT * FRAME_SECONDS
        return TransducerOutput(
            start, frames, self.path_log_probs[BLOCK_FRAME_SLICE], tokens[is_inside]
        )

    def to_bytes(self) -> bytes:
        converted = {"start": np.array([self.start]), "tokens": self.tokens.view(np.uint8)}
        return save(self._asdict() | converted)

    @classmethod
    def from_bytes(cls, data: bytes) -> TransducerOutput:
        arrays = load(data)
        tokens = arrays["tokens"].view(TOKEN_DTYPE)
        return cls(float(arrays["start"][0]), arrays["frames"], arrays["path_log_probs"], tokens)


def concatenate_outputs(outputs: Sequence[TransducerOutput]) -> TransducerOutput:
    """Join the outputs of consecutive blocks."""
    tokens = [
        _shift_tokens(output.tokens, index * BLOCK_FRAME_COUNT)
        for index, output in enumerate(outputs)
    ]
    frames = np.concatenate([output.frames for output in outputs])
    path_log_probs = np.concatenate([output.path_log_probs for output in outputs])
    return TransducerOutput(outputs[0].start, frames, path_log_probs, np.concatenate(tokens))


def _shift_tokens(tokens: np.ndarray, frame_count: int) -> np.ndarray:
    shifted = tokens.copy()
    shifted["frame"] += frame_count
    return shifted
