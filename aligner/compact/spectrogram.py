"""The compact network's input: log-mels that are normalized for level and microphone."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from aligner.array_types import Float32Array
from aligner.frames import TIMING_FRAMES_PER_SECOND
from audio.decode import SAMPLE_RATE
from audio.types import Waveform

HOP_SAMPLES = SAMPLE_RATE // TIMING_FRAMES_PER_SECOND
WINDOW_SAMPLES = 2 * HOP_SAMPLES
BAND_COUNT = 48
# In bels below the maximum: the floor of all values, and that of the frames that count as speech.
FLOOR_BELS, SPEECH_RANGE_BELS = 7, 3


def _build_filters() -> Float32Array:
    """Return triangular filters of shape (WINDOW_SAMPLES // 2 + 1, BAND_COUNT)."""
    mels = np.log1p(np.fft.rfftfreq(WINDOW_SAMPLES, 1 / SAMPLE_RATE) / 700)
    centers, spacing = np.linspace(0, mels[-1], BAND_COUNT + 2, retstep=True)
    weights = 1 - np.abs(mels[:, None] - centers[1:-1]) / spacing
    return np.asarray(weights.clip(min=0), np.float32)


FILTERS = _build_filters()
WINDOW = np.hanning(WINDOW_SAMPLES).astype(np.float32)


def compute_spectrogram(samples: Waveform) -> Float32Array:
    """Return shape (timing_frame_count, BAND_COUNT). Each window is centered on its frame."""
    frames = sliding_window_view(np.pad(samples, HOP_SAMPLES // 2), WINDOW_SAMPLES)[::HOP_SAMPLES]
    spectra = np.fft.rfft(frames * WINDOW)
    power = (spectra.real**2 + spectra.imag**2) @ FILTERS
    log_mels = np.log10(power + max(power.max() * 10.0**-FLOOR_BELS, 1e-12))
    peaks = log_mels.max(axis=1)
    speech_mean = log_mels[peaks >= peaks.max() - SPEECH_RANGE_BELS].mean(axis=0)
    return np.asarray(log_mels - speech_mean, np.float32)
