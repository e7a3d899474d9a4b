"""Audio augmentation: speed perturbation, and simulated rooms, microphones and tape noise."""

import numpy as np
import torch
from numpy.random import Generator
from torchaudio.functional import resample

from audio.decode import SAMPLE_RATE
from audio.types import Waveform

# Resampling is fast only between rates that have a large common divisor.
SAMPLE_RATE_STEP_HZ = 400


def perturb_speed(samples: Waveform, sample_rate: int, speed: float) -> tuple[Waveform, float]:
    """Return `samples` at SAMPLE_RATE and at about `speed`, and the ratio of new to old duration.

    A change of speed shifts the formants, as a different vocal tract length would.
    """
    source_rate = SAMPLE_RATE_STEP_HZ * round(sample_rate * speed / SAMPLE_RATE_STEP_HZ)
    resampled = resample(torch.from_numpy(samples), source_rate, SAMPLE_RATE)
    return resampled.numpy(), sample_rate / source_rate


def degrade_audio(samples: Waveform, rng: Generator, severity: float) -> Waveform:
    """Apply random filtering, reverberation, noise and clipping, without changing the timing.

    `severity` ranges from 0 (a studio) to 1 (a worn tape).
    """
    fft_size = 1 << (len(samples) + SAMPLE_RATE).bit_length()
    frequencies_hz = np.fft.rfftfreq(fft_size, 1 / SAMPLE_RATE).clip(min=1)
    response = _sample_equalizer(frequencies_hz, rng, gain_std_db=4)
    response = response * _sample_band_pass(frequencies_hz, rng, severity)
    if rng.random() < 0.5:
        response = response * np.fft.rfft(_sample_impulse_response(rng, severity), fft_size)
    speech = np.fft.irfft(np.fft.rfft(samples, fft_size) * response)[: len(samples)]

    noise_response = _sample_equalizer(frequencies_hz, rng, gain_std_db=5)
    noise_response = noise_response * frequencies_hz.clip(min=60) ** -rng.uniform(0, 0.8)
    noise_spectrum = np.fft.rfft(rng.standard_normal(fft_size)) * noise_response
    noise = np.fft.irfft(noise_spectrum)[: len(samples)]
    snr_db = 45 - 37 * severity + rng.uniform(-4, 4)
    mixture = speech / (speech.std() + 1e-9) + noise / noise.std() * 10 ** (-snr_db / 20)
    if rng.random() < severity:
        clip_level = rng.uniform(1, 4)
        mixture = mixture.clip(-clip_level, clip_level)
    gain = 10 ** rng.uniform(-1.2, 0) / np.abs(mixture).max()
    return np.asarray(mixture * gain, np.float32)


def _sample_equalizer(frequencies_hz: np.ndarray, rng: Generator, gain_std_db: float) -> np.ndarray:
    """Return a random amplitude response, piecewise linear in decibels over log frequency."""
    knots = np.log(np.geomspace(80, SAMPLE_RATE / 2, 9))
    gains_db = np.interp(np.log(frequencies_hz), knots, rng.normal(0, gain_std_db, len(knots)))
    return np.asarray(10 ** (gains_db / 20))


def _sample_band_pass(frequencies_hz: np.ndarray, rng: Generator, severity: float) -> np.ndarray:
    """Return the amplitude response of a random band-pass filter, or a flat response."""
    if rng.random() > severity + 0.2:
        return np.ones_like(frequencies_hz)
    low_cutoff_hz = rng.uniform(80, 400)
    high_cutoff_hz = rng.uniform(2600, 7000 - 3200 * severity)
    order = rng.choice((4, 8, 16))
    low_attenuation = 1 + (low_cutoff_hz / frequencies_hz) ** 6
    high_attenuation = (1 + (frequencies_hz / high_cutoff_hz) ** order / 2) ** 2
    return np.asarray((low_attenuation * high_attenuation) ** -0.5)


def _sample_impulse_response(rng: Generator, severity: float) -> np.ndarray:
    """Return a room impulse response: the direct path, then exponentially decaying noise."""
    rt60_seconds = rng.uniform(0.1, 0.3 + 0.4 * severity)
    times = np.arange(int(rt60_seconds * SAMPLE_RATE)) / SAMPLE_RATE
    response = rng.standard_normal(len(times)) * 10 ** (-3 * times / rt60_seconds)
    response *= rng.uniform(0.1, 0.4 + 0.5 * severity) / np.linalg.norm(response)
    response[0] = 1
    return np.asarray(response)
