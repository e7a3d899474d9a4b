"""The encoders' costly operations on a CPU, where they are faster than torch's own."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import torch
from onnxruntime import InferenceSession
from torch import Tensor, nn

from aligner.array_types import Float32Array
from aligner.quantization import QuantizedMatrix, create_session

ATTENTION_GRAPH = """
attention (float[1, rows, width] q, float[1, length, width] k, float[1, length, width] v)
    => (float[1, rows, width] y) {
    y = com.microsoft.MultiHeadAttention<num_heads = %d>(q, k, v)
}
"""

_THREAD_POOL = ThreadPoolExecutor()


class QuantizedLinear(nn.Module):
    """Replaces nn.Linear, or a pointwise nn.Conv1d, for a batch size of 1."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        super().__init__()
        self._is_channels_first = weight.ndim == 3
        bias_array = None if bias is None else bias.detach().float().numpy()
        self._matrix = QuantizedMatrix(weight.detach().flatten(1).float().numpy(), bias_array)

    def forward(self, x: Tensor) -> Tensor:
        rows = x[0].T if self._is_channels_first else x[0]
        output = _map_row_chunks(self._matrix.project_rows, rows)
        return (output.T if self._is_channels_first else output)[None]


def compute_float32_attention(
    queries: Tensor, keys: Tensor, values: Tensor, head_count: int
) -> Tensor:
    """Return multi-head attention. All shapes are (1, length, head_count * head_width)."""
    session = _create_attention_session(head_count)
    context = {"k": keys.contiguous().numpy(), "v": values.contiguous().numpy()}

    def attend_rows(rows: Float32Array) -> Float32Array:
        output: Float32Array = session.run(None, {"q": rows[None], **context})[0][0]
        return output

    return _map_row_chunks(attend_rows, queries[0].contiguous())[None]


def compute_attention(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Return multi-head attention of shape (query_count, head_count * head_width).

    The inputs have shape (head_count, length, head_width), and `queries` is already scaled.
    Computing one head at a time keeps its scores in the CPU cache, which in bf16 is three times
    faster than torch's kernel.
    """
    heads = zip(queries, keys, values, strict=True)
    return torch.cat([(q @ k.T).softmax(-1) @ v for q, k, v in heads], dim=1)


@cache
def _create_attention_session(head_count: int) -> InferenceSession:
    return create_session(ATTENTION_GRAPH % head_count)


def _map_row_chunks(function: Callable[[Float32Array], Float32Array], rows: Tensor) -> Tensor:
    """Divide `rows` among torch's number of threads."""
    chunks = [chunk.numpy() for chunk in rows.chunk(torch.get_num_threads())]
    if len(chunks) == 1:
        return torch.from_numpy(function(chunks[0]))
    return torch.from_numpy(np.vstack([*_THREAD_POOL.map(function, chunks)]))
