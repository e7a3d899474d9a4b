"""The device and the number type in which this machine runs the encoders fastest."""

from functools import cache
from typing import NamedTuple

import torch

HAS_BF16 = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "bf16"))
COMPUTE_DTYPE = torch.bfloat16 if HAS_BF16 else torch.float32

# torch's builds have no kernels for older GPUs, and up to three processes each hold both encoders.
MIN_GPU_CAPABILITY, MIN_GPU_BYTES = (7, 5), 7.5 * 10**9
GPU_BATCH_SIZE = 8


class Backend(NamedTuple):
    device: str
    dtype: torch.dtype
    # Whether matrix products use 8-bit integers, on ONNX Runtime.
    is_quantized: bool = False
    # The number of windows that are encoded at once.
    batch_size: int = 1


FLOAT32_BACKEND = Backend("cpu", torch.float32)
QUANTIZED_BACKEND = Backend("cpu", torch.float32, is_quantized=True)


@cache
def select_backend() -> Backend:
    """Initializes CUDA, so a process must not fork after calling it."""
    if (
        torch.cuda.is_available()
        and torch.cuda.get_device_capability() >= MIN_GPU_CAPABILITY
        and torch.cuda.get_device_properties().total_memory >= MIN_GPU_BYTES
    ):
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        dtype = torch.bfloat16 if has_bf16 else torch.float32
        return Backend("cuda", dtype, batch_size=GPU_BATCH_SIZE)
    return Backend("cpu", torch.bfloat16) if HAS_BF16 else QUANTIZED_BACKEND
