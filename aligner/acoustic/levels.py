"""The signal level of each frame, which shows silence independently of any model."""

import numpy as np

from aligner.array_types import Float32Array
from aligner.frames import FRAMES_PER_SECOND
from audio.decode import SAMPLE_RATE
from audio.types import Waveform

FRAME_SAMPLES = SAMPLE_RATE // FRAMES_PER_SECOND
# Mains hum and rumble lie below this, and can be louder than the speech.
MIN_FREQUENCY_HERTZ = 200
# The power that is reported for digital silence: -120 dB.
MIN_POWER = 1e-12


def compute_levels(samples: Waveform) -> Float32Array:
    """Return the RMS level, in decibels of full scale, of each of the whole frames in `samples`."""
    window = np.hanning(FRAME_SAMPLES)
    spectra = np.fft.rfft(samples.reshape(-1, FRAME_SAMPLES) * window)
    energies = np.square(np.abs(spectra[:, MIN_FREQUENCY_HERTZ // FRAMES_PER_SECOND :])).sum(axis=1)
    powers = 2 * energies / (FRAME_SAMPLES * np.square(window).sum())
    return np.asarray(10 * np.log10(powers + MIN_POWER), np.float32)
