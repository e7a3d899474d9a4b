"""Log-mel spectrograms, and the features that the heads take as input."""

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor
from torchaudio.functional import melscale_fbanks

from aligner.frames import TIMING_FRAMES_PER_SECOND
from audio.decode import SAMPLE_RATE

HOP_SAMPLES = SAMPLE_RATE // TIMING_FRAMES_PER_SECOND
WHISPER_WINDOW_SAMPLES = 400
# The timing head's spectrogram has a shorter window than Whisper's, for finer time resolution.
FINE_MEL_COUNT = 40
FINE_WINDOW_SAMPLES = 256


class AcousticFeatures(NamedTuple):
    """The input of the heads, in float16."""

    # Shape (frame_count, encoder_width): the mean outputs of shallow and of deep encoder layers.
    shallow: Tensor
    deep: Tensor
    # Shape (frame_count, 2 * FINE_MEL_COUNT): the log-mels of each frame's two timing frames.
    fine: Tensor

    @property
    def frame_count(self) -> int:
        return len(self.deep)

    def slice_frames(self, start_frame: int, end_frame: int) -> AcousticFeatures:
        return AcousticFeatures(*(tensor[start_frame:end_frame] for tensor in self))


def compute_log_mels(
    samples: Tensor, mel_count: int, window_samples: int = WHISPER_WINDOW_SAMPLES
) -> Tensor:
    """Return a log-mel spectrogram of shape (mel_count, timing_frame_count), scaled as Whisper's.

    `samples` has shape (sample_count,), at SAMPLE_RATE.
    """
    window = torch.hann_window(window_samples)
    spectrum = torch.stft(samples, window_samples, HOP_SAMPLES, window=window, return_complex=True)
    power = torch.view_as_real(spectrum[:, :-1]).square().sum(-1)
    log_mels = (_build_mel_filters(mel_count, window_samples) @ power).clamp(min=1e-10).log10()
    return (torch.maximum(log_mels, log_mels.max() - 8) + 4) / 4


@cache
def _build_mel_filters(mel_count: int, window_samples: int) -> Tensor:
    """Return a filter bank of shape (mel_count, window_samples // 2 + 1)."""
    filters: Tensor = melscale_fbanks(
        n_freqs=window_samples // 2 + 1,
        f_min=0,
        f_max=SAMPLE_RATE / 2,
        n_mels=mel_count,
        sample_rate=SAMPLE_RATE,
        norm="slaney",
        mel_scale="slaney",
    )
    return filters.T.contiguous()
