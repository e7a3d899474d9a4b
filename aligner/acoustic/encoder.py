"""Whisper's encoder, frozen, for windows of any length up to 30 s.

The class in Transformers pads every input to 30 s, where attention dominates the running time.
"""

import json
import math
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, islice
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from aligner.acoustic.block_cache import get_or_compute_features, read_cached_features
from aligner.acoustic.features import (
    FINE_MEL_COUNT,
    FINE_WINDOW_SAMPLES,
    AcousticFeatures,
    compute_log_mels,
)
from aligner.acoustic.kernels import QuantizedLinear, compute_attention, compute_float32_attention
from aligner.acoustic.precision import Backend, select_backend
from aligner.array_types import Float32Array
from aligner.pretrained import CONFIG_FILENAME, WEIGHTS_FILENAME, fetch_model_file
from audio.types import Waveform

# The layers that feed the heads, as fractions of the encoder's depth. Deep layers encode phone
# identity best, and shallow layers encode timing best.
SHALLOW_LAYER_DEPTHS = (1 / 6, 2 / 6)
DEEP_LAYER_DEPTHS = (5 / 6,)
ENCODER_KEY_PREFIX = "model.encoder."


def load_encoder_weights(path: Path) -> dict[str, Tensor]:
    """Return the encoder's tensors from a Whisper safetensors file."""
    with safe_open(path, "pt") as checkpoint:
        keys = checkpoint.keys()
        return {
            key: checkpoint.get_tensor(key) for key in keys if key.startswith(ENCODER_KEY_PREFIX)
        }


class WhisperEncoder:
    """Its methods take a batch of equally long windows, of at most the backend's batch size."""

    def __init__(self, model_name: str, backend: Backend) -> None:
        config = json.loads(fetch_model_file(model_name, CONFIG_FILENAME).read_text())
        self.width: int = config["d_model"]
        self._layer_count: int = config["encoder_layers"]
        self._head_count: int = config["encoder_attention_heads"]
        self._mel_count: int = config["num_mel_bins"]
        self._backend = backend
        weights = load_encoder_weights(fetch_model_file(model_name, WEIGHTS_FILENAME))
        self._weights = {
            key.removeprefix(ENCODER_KEY_PREFIX): weight.to(backend.device, backend.dtype)
            for key, weight in weights.items()
        }
        for index in range(self._layer_count):
            self._merge_projections(f"layers.{index}.self_attn")
        # Filled on first use, since the deepest layers may never run.
        self._quantized_layers: dict[str, QuantizedLinear] = {}

    def encode_windows(self, windows: Sequence[Waveform]) -> list[dict[str, Float32Array]]:
        """Return the fields `shallow` and `deep` of each window's AcousticFeatures."""
        means = self.average_layers(windows, SHALLOW_LAYER_DEPTHS, DEEP_LAYER_DEPTHS)
        return [{"shallow": shallow, "deep": deep} for shallow, deep in zip(*means, strict=True)]

    def average_layers(
        self, windows: Sequence[Waveform], *depth_groups: tuple[float, ...]
    ) -> list[Float32Array]:
        """Return the mean output of each group of layers: (batch_size, frame_count, width)."""
        layer_count = self._count_layers(max(map(max, depth_groups)))
        outputs = self.compute_layer_outputs(windows, layer_count)
        means = (
            torch.stack([outputs[self._count_layers(depth) - 1] for depth in depths]).mean(0)
            for depths in depth_groups
        )
        return [mean.cpu().numpy() for mean in means]

    @torch.no_grad()
    def compute_layer_outputs(self, windows: Sequence[Waveform], layer_count: int) -> list[Tensor]:
        """Return the first layers' normalized outputs: (batch_size, frame_count, width) each."""
        log_mels = [compute_log_mels(torch.from_numpy(item), self._mel_count) for item in windows]
        outputs = islice(self._iter_layer_outputs(torch.stack(log_mels)), layer_count)
        return [functional.layer_norm(x, (self.width,)) for x in outputs]

    @torch.no_grad()
    def compute_final_output(self, log_mels: Tensor) -> Tensor:
        """Return what Whisper's decoder attends to: float32 of (batch_size, frame_count, width).

        `log_mels` has shape (batch_size, mel_count, 2 * frame_count).
        """
        [x] = deque(self._iter_layer_outputs(log_mels), 1)
        weight, bias = (self._weights[f"layer_norm.{key}"].float() for key in ("weight", "bias"))
        return functional.layer_norm(x, (self.width,), weight, bias).cpu()

    def _merge_projections(self, module: str) -> None:
        """Replace the query, key and value projections with one, which is faster."""
        self._weights[f"{module}.k_proj.bias"] = self._weights[f"{module}.q_proj.bias"] * 0
        for kind in ("weight", "bias"):
            tensors = [self._weights.pop(f"{module}.{name}_proj.{kind}") for name in "qkv"]
            self._weights[f"{module}.qkv_proj.{kind}"] = torch.cat(tensors)

    def _count_layers(self, relative_depth: float) -> int:
        return math.ceil(self._layer_count * relative_depth)

    def _iter_layer_outputs(self, log_mels: Tensor) -> Iterator[Tensor]:
        x = log_mels.to(self._backend.device, self._backend.dtype)
        x = functional.gelu(functional.conv1d(x, *self._get_parameters("conv1"), padding=1))
        x = functional.conv1d(x, *self._get_parameters("conv2"), stride=2, padding=1)
        x = functional.gelu(x).mT
        # The residual stream stays in float32.
        x = x.contiguous().float() + self._weights["embed_positions.weight"][: x.shape[1]]
        for index in range(self._layer_count):
            x = x + self._apply_self_attention(f"layers.{index}", x)
            x = x + self._apply_feed_forward(f"layers.{index}", x)
            yield x

    def _apply_self_attention(self, layer: str, x: Tensor) -> Tensor:
        x = self._apply_layer_norm(f"{layer}.self_attn_layer_norm", x)
        inputs = self._apply_linear(f"{layer}.self_attn.qkv_proj", x).chunk(3, dim=2)
        return self._apply_linear(f"{layer}.self_attn.out_proj", self._apply_attention(*inputs))

    def _apply_attention(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        if self._backend.is_quantized:
            return compute_float32_attention(queries, keys, values, self._head_count)
        queries, keys, values = (
            x.unflatten(2, (self._head_count, -1)).transpose(1, 2) for x in (queries, keys, values)
        )
        if queries.is_cpu and queries.dtype == torch.bfloat16:
            queries = queries * queries.shape[3] ** -0.5
            return torch.stack([*map(compute_attention, queries, keys, values, strict=True)])
        output = functional.scaled_dot_product_attention(queries, keys, values)
        return output.transpose(1, 2).flatten(2)

    def _apply_feed_forward(self, layer: str, x: Tensor) -> Tensor:
        x = self._apply_layer_norm(f"{layer}.final_layer_norm", x)
        x = functional.gelu(self._apply_linear(f"{layer}.fc1", x))
        return self._apply_linear(f"{layer}.fc2", x)

    def _apply_layer_norm(self, module: str, x: Tensor) -> Tensor:
        weight, bias = self._get_parameters(module)
        return functional.layer_norm(x.to(weight.dtype), (self.width,), weight, bias)

    def _apply_linear(self, module: str, x: Tensor) -> Tensor:
        if not self._backend.is_quantized:
            return functional.linear(x, *self._get_parameters(module))
        if module not in self._quantized_layers:
            self._quantized_layers[module] = QuantizedLinear(*self._get_parameters(module))
        return self._quantized_layers[module].forward(x)

    def _get_parameters(self, module: str) -> tuple[Tensor, Tensor | None]:
        return self._weights[f"{module}.weight"], self._weights.get(f"{module}.bias")


@cache
def load_encoder(model_name: str) -> WhisperEncoder:
    return WhisperEncoder(model_name, select_backend())


def compute_features(model_name: str, samples: Waveform) -> AcousticFeatures:
    """Return the features of `samples`, which must span a whole number of frames."""
    [features] = compute_feature_batch(model_name, [samples])
    return features


def compute_feature_batch(model_name: str, windows: Sequence[Waveform]) -> list[AcousticFeatures]:
    """As `compute_features`, for at most the backend's batch size of windows."""

    def encode_windows(missing_windows: list[Waveform]) -> Iterator[dict[str, Float32Array]]:
        for _, batch in groupby(missing_windows, len):
            yield from load_encoder(model_name).encode_windows(list(batch))

    batch_arrays = get_or_compute_features(model_name, windows, encode_windows)
    return list(map(_build_features, windows, batch_arrays, strict=True))


def compute_shallow_features(model_name: str, samples: Waveform) -> Float32Array:
    """Return the field `shallow` of AcousticFeatures. On a cache miss, no deep layer runs."""
    if arrays := read_cached_features(model_name, samples):
        return arrays["shallow"].astype(np.float32)
    [shallow] = load_encoder(model_name).average_layers([samples], SHALLOW_LAYER_DEPTHS)
    return np.asarray(shallow[0])


def _build_features(samples: Waveform, arrays: dict[str, np.ndarray]) -> AcousticFeatures:
    shallow, deep = (torch.from_numpy(arrays[name]) for name in ("shallow", "deep"))
    fine = compute_log_mels(torch.from_numpy(samples), FINE_MEL_COUNT, FINE_WINDOW_SAMPLES).T
    fine = (fine - fine.max()).reshape(len(deep), -1)
    return AcousticFeatures(shallow, deep, fine.to(torch.float16))
