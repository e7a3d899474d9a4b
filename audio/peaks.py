"""The peak amplitudes from which the player draws the waveform."""

import numpy as np

from audio.types import Waveform

PEAKS_PER_SECOND = 20


class PeakMeter:
    """Collects one byte of linear peak amplitude per 1/PEAKS_PER_SECOND seconds of a stream."""

    def __init__(self, sample_rate: int) -> None:
        self._window_size = sample_rate // PEAKS_PER_SECOND
        self._peaks = bytearray()
        self._remainder: Waveform = np.zeros(0, np.float32)

    def add_block(self, block: Waveform) -> None:
        """Append `block`, of shape (sample_count,), to the stream."""
        samples = np.concatenate([self._remainder, block])
        split_index = len(samples) - len(samples) % self._window_size
        self._peaks += _compute_peaks(samples[:split_index].reshape(-1, self._window_size))
        self._remainder = samples[split_index:]

    def get_peaks(self) -> bytes:
        """Return the peaks so far, including that of a final partial window."""
        final_peak = _compute_peaks(self._remainder[None]) if len(self._remainder) else b""
        return bytes(self._peaks) + final_peak


def _compute_peaks(windows: Waveform) -> bytes:
    """Return one byte, 0 to 255, per row of `windows`, of shape (window_count, window_size)."""
    return bytes((np.abs(windows).max(axis=1).clip(0, 1) * 255).round().astype(np.uint8))
