"""8-bit matrix products on ONNX Runtime, which on AVX2 are faster than float32 ones."""

import numpy as np
import onnx.parser
import onnxruntime
from onnx.helper import np_dtype_to_tensor_dtype

from aligner.array_types import Float32Array

# Without VNNI, the kernel sums pairs of products in 16 bits, which 8-bit weights would saturate.
MAX_QUANTIZED_WEIGHT = 63
# Weights are quantized in parts that fit the CPU cache.
QUANTIZATION_ROW_COUNT = 32
GRAPH_HEADER = '<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1]>'
# The operator quantizes its whole input with one scale, so each row is first scaled to [-1, 1].
MATMUL_GRAPH = """
matmul (float[rows, inputs] x) => (float[rows, outputs] y) {
    axes = Constant<value_ints = [1]>()
    epsilon = Constant<value_float = 1e-12>()
    magnitudes = Abs(x)
    row_maxima = ReduceMax(magnitudes, axes)
    row_scales = Max(row_maxima, epsilon)
    normalized = Div(x, row_scales)
    product = com.microsoft.DynamicQuantizeMatMul(normalized, weight, scale)
    y = Mul(product, row_scales)
}
"""


class QuantizedMatrix:
    def __init__(self, weight: Float32Array, bias: Float32Array | None = None) -> None:
        """`weight` has shape (output_width, input_width), and `bias` has shape (output_width,)."""
        quantized = np.empty(weight.shape[::-1], np.int8)
        scale = np.empty(len(weight), np.float32)
        for start in range(0, len(weight), QUANTIZATION_ROW_COUNT):
            rows = slice(start, start + QUANTIZATION_ROW_COUNT)
            scale[rows] = np.abs(weight[rows]).max(axis=1).clip(min=1e-12) / MAX_QUANTIZED_WEIGHT
            quantized[:, rows] = np.rint(weight[rows] / scale[rows, None]).astype(np.int8).T
        self._session = create_session(MATMUL_GRAPH, weight=quantized, scale=scale)
        self._bias = bias

    def project_rows(self, rows: Float32Array) -> Float32Array:
        """Map shape (row_count, input_width) to shape (row_count, output_width)."""
        output: Float32Array = self._session.run(None, {"x": np.ascontiguousarray(rows)})[0]
        if self._bias is not None:
            output += self._bias
        return output


def create_session(graph: str, **initializers: np.ndarray) -> onnxruntime.InferenceSession:
    """`graph` is in ONNX's textual syntax. The session copies `initializers`."""
    options = onnxruntime.SessionOptions()
    # A model has hundreds of sessions, which must not each hold threads or memory.
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    model = onnx.parser.parse_model(GRAPH_HEADER + graph)
    # A session retains its serialized model, so embedded weights would be in memory twice.
    for name, array in initializers.items():
        model.graph.initializer.add(
            name=name,
            data_type=np_dtype_to_tensor_dtype(array.dtype),
            dims=array.shape,
            data_location=onnx.TensorProto.EXTERNAL,
            external_data=[{"key": "location", "value": name}],
        )
    values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, initializers.values()))
    if initializers:
        options.add_external_initializers(list(initializers), values)
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    # A fallback would create the session again, from arrays that have been freed.
    session.disable_fallback()
    return session
