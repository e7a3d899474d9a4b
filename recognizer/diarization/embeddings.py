"""Speaker embeddings: a linear projection of each chunk's mean encoder output and log-mels.

The projection suppresses the directions in which one speaker's chunks vary, which mostly encode
the words. `python -m benchmarks.speakers.fitting` fits it.
"""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file

from aligner.acoustic.blocks import Block
from aligner.acoustic.encoder import compute_shallow_features
from aligner.acoustic.features import compute_log_mels
from aligner.array_types import Float32Array
from aligner.frames import BLOCK_FRAMES, MARGIN_FRAMES, TIMING_FRAMES_PER_FRAME
from audio.source import AudioSource
from audio.types import ProgressCallback
from recognizer.diarization.frames import FRAME_SAMPLES, FrameRanges
from recognizer.diarization.pretrained import EMBEDDING_ENCODER

PROJECTION_PATH = Path(__file__).with_name("projection.safetensors")
ENCODER_WIDTH, MEL_COUNT = 768, 80
# The quietest frames of a chunk are left out of its mean log-mels.
QUIET_FRAME_FRACTION = 0.3


def compute_embeddings(
    audio: AudioSource, chunks: FrameRanges, progress: ProgressCallback
) -> Float32Array:
    """Return shape (chunk_count, embedding_width)."""
    mean, matrix = _load_projection()
    return (compute_chunk_features(audio, chunks, progress) - mean) @ matrix


def compute_chunk_features(
    audio: AudioSource, chunks: FrameRanges, progress: ProgressCallback
) -> Float32Array:
    """Return shape (chunk_count, ENCODER_WIDTH + MEL_COUNT)."""
    features = np.zeros((len(chunks), ENCODER_WIDTH + MEL_COUNT), np.float32)
    block_indices = chunks.sum(axis=1) // 2 // BLOCK_FRAMES
    for block_index in np.unique(block_indices).tolist():
        progress(block_index / (block_indices[-1] + 1))
        samples = Block(audio, block_index).read_window()
        encoded = compute_shallow_features(EMBEDDING_ENCODER, samples)
        log_mels = compute_log_mels(torch.from_numpy(samples), MEL_COUNT).T.numpy()
        log_mels = log_mels.reshape(len(samples) // FRAME_SAMPLES, TIMING_FRAMES_PER_FRAME, -1)
        for index in np.flatnonzero(block_indices == block_index):
            frames = slice(*chunks[index] - (block_index * BLOCK_FRAMES - MARGIN_FRAMES))
            chunk_mels = log_mels[frames].mean(axis=1)
            levels = chunk_mels.mean(axis=1)
            is_loud = levels >= np.quantile(levels, QUIET_FRAME_FRACTION)
            features[index, :ENCODER_WIDTH] = encoded[frames].mean(axis=0)
            features[index, ENCODER_WIDTH:] = chunk_mels[is_loud].mean(axis=0)
    return features


@cache
def _load_projection() -> tuple[Float32Array, Float32Array]:
    arrays = load_file(PROJECTION_PATH)
    return arrays["mean"].astype(np.float32), arrays["matrix"].astype(np.float32)
