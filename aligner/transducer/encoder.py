"""Parakeet's FastConformer encoder, frozen. Its frames last 80 ms."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn
from transformers import ParakeetFeatureExtractor, ParakeetForTDT
from transformers.utils.logging import disable_progress_bar

from aligner.acoustic.features import HOP_SAMPLES
from aligner.acoustic.kernels import QuantizedLinear
from aligner.acoustic.precision import QUANTIZED_BACKEND, Backend, select_backend
from aligner.array_types import BoolArray, Float32Array
from aligner.pretrained import fetch_model_files
from aligner.transducer.output import FRAME_SECONDS
from audio.decode import SAMPLE_RATE
from audio.types import Waveform

# Below the resolution of 16-bit audio.
MAX_SILENT_AMPLITUDE = 2**-15
# The digital silence that is encoded before and after audible frames.
LEADING_SILENCE_FRAMES, TRAILING_SILENCE_FRAMES = 13, 4
FRAME_SAMPLES = round(FRAME_SECONDS * SAMPLE_RATE)


class PositionProjection(nn.Module):
    """Caches a layer whose input is the embeddings of the relative positions."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self._layer, self._output = layer, torch.empty(1, 0)

    def forward(self, embeddings: Tensor) -> Tensor:
        # The positions run from length - 1 to 1 - length, so a shorter input is the middle part.
        if embeddings.shape[1] > self._output.shape[1]:
            self._output = self._layer(embeddings)
        margin = (self._output.shape[1] - embeddings.shape[1]) // 2
        return self._output[:, margin : margin + embeddings.shape[1]]


class ParakeetEncoder:
    def __init__(self, model_name: str, backend: Backend) -> None:
        disable_progress_bar()
        directory = fetch_model_files(model_name)
        self._backend = backend
        self._feature_extractor = ParakeetFeatureExtractor.from_pretrained(directory)
        self._model = ParakeetForTDT.from_pretrained(directory, use_safetensors=True)
        self._model.to(backend.device, backend.dtype)
        if backend.is_quantized:
            _optimize_for_cpu(self._model.get_submodule("encoder"))
            # Each loaded tensor keeps the whole memory-mapped checkpoint resident.
            copies = {name: tensor.clone() for name, tensor in self._model.state_dict().items()}
            self._model.load_state_dict(copies, assign=True)

    def encode_windows(self, windows: Sequence[Waveform]) -> list[Float32Array]:
        """Return the joint network's input, of shape (frame_count, width), for each window."""
        masks = list(map(_select_encoded_frames, windows))
        inputs = [
            self._compute_log_mels(samples[is_encoded.repeat(FRAME_SAMPLES)[: len(samples)]])
            for samples, is_encoded in zip(windows, masks, strict=True)
        ]
        outputs = [
            frames
            for _, batch in groupby(inputs, len)
            for frames in self._encode_log_mels(torch.stack(list(batch)))
        ]
        return [
            frames.take(is_encoded.cumsum() - 1, axis=0, mode="clip")
            for frames, is_encoded in zip(outputs, masks, strict=True)
        ]

    @torch.no_grad()
    def _encode_log_mels(self, log_mels: Tensor) -> Float32Array:
        log_mels = log_mels.to(self._backend.device, self._backend.dtype)
        output: Tensor = self._model.get_audio_features(log_mels).pooler_output
        return output.float().cpu().numpy()

    def _compute_log_mels(self, samples: Waveform) -> Tensor:
        """Return shape (hop_count, mel_count), standardized by the statistics of audible frames.

        Digital silence would otherwise dominate the variance.
        """
        hop_count = len(samples) // HOP_SAMPLES
        inputs = self._feature_extractor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        log_mels: Tensor = inputs.input_features[0, :hop_count]
        amplitudes = np.abs(samples[: hop_count * HOP_SAMPLES]).reshape(hop_count, -1).max(axis=1)
        audible = log_mels[torch.from_numpy(amplitudes > MAX_SILENT_AMPLITUDE)]
        if len(audible) < 2:
            return log_mels
        floored = torch.maximum(log_mels, audible.amin(0))
        return (floored - audible.mean(0)) / (audible.std(0) + 1e-5)


@cache
def load_parakeet_encoder(model_name: str) -> ParakeetEncoder:
    backend = select_backend()
    return ParakeetEncoder(model_name, QUANTIZED_BACKEND if backend.device == "cpu" else backend)


def _select_encoded_frames(samples: Waveform) -> BoolArray:
    """Return shape (frame_count,), which is false for the middle of each digital silence.

    After seconds of it, such as padding or a restriction, the model often transcribes nothing.
    """
    frame_starts = np.arange(0, len(samples), FRAME_SAMPLES)
    is_audible = np.maximum.reduceat(np.abs(samples), frame_starts) > MAX_SILENT_AMPLITUDE
    kernel = np.ones(LEADING_SILENCE_FRAMES + 1 + TRAILING_SILENCE_FRAMES)
    audible_counts = np.convolve(is_audible, kernel)[LEADING_SILENCE_FRAMES:][: len(is_audible)]
    return np.asarray((audible_counts > 0) | (not is_audible.any()))


def _optimize_for_cpu(encoder: nn.Module) -> None:
    blocks = encoder.get_submodule("layers")
    weights = {
        name: layer.weight
        for name, layer in blocks.named_modules()
        if isinstance(layer, nn.Linear | nn.Conv1d)
        and layer.bias is None
        and layer.weight.shape[2:].numel() == 1
    }
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        for name, layer in zip(weights, pool.map(QuantizedLinear, weights.values()), strict=True):
            is_positional = name.endswith("relative_k_proj")
            blocks.set_submodule(name, PositionProjection(layer) if is_positional else layer)
    for module in encoder.get_submodule("subsampling").modules():
        if isinstance(module, nn.Conv2d):
            module.weight.data = module.weight.to(memory_format=torch.channels_last)
        elif isinstance(module, nn.ReLU):
            module.inplace = True
