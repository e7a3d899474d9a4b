"""The transducer's input frames for windows of audio, through the feature cache."""

from collections.abc import Iterator, Sequence

import numpy as np

from aligner.acoustic.block_cache import get_or_compute_features
from aligner.array_types import Float32Array
from audio.types import Waveform


def compute_transducer_frames(model_name: str, windows: Sequence[Waveform]) -> list[Float32Array]:
    """Return shape (frame_count, width) for each of at most the backend's batch size of windows.

    Memory grows with the square of a window's duration.
    """

    def encode_windows(missing_windows: list[Waveform]) -> Iterator[dict[str, Float32Array]]:
        from aligner.transducer.encoder import load_parakeet_encoder  # Imports torch.

        for frames in load_parakeet_encoder(model_name).encode_windows(missing_windows):
            yield {"transducer_frames": frames}

    batch_arrays = get_or_compute_features(model_name, windows, encode_windows)
    return [arrays["transducer_frames"].astype(np.float32) for arrays in batch_arrays]
