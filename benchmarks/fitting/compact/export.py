"""Writes the trained network as ONNX, with 8-bit weights."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from aligner.compact.emissions import INPUT_NAME
from aligner.compact.spectrogram import BAND_COUNT
from benchmarks.fitting.compact.network import CompactNetwork


def export_network(network: CompactNetwork, output_path: Path) -> None:
    program = torch.onnx.export(
        network.eval(),
        (torch.zeros(1, 400, BAND_COUNT),),
        input_names=[INPUT_NAME],
        dynamic_shapes=[{1: 4 * torch.export.Dim("coarse_frame_count")}],
        verbose=False,
    )
    assert program
    model = program.model_proto
    # The exporter's annotations include the source files' paths.
    graph = model.graph
    items: list[Any] = [*graph.node, *graph.input, *graph.output, *graph.initializer]
    for item in items:
        item.ClearField("metadata_props")
    graph.ClearField("metadata_props")
    graph.ClearField("value_info")
    with TemporaryDirectory() as temp_directory:
        float_path = Path(temp_directory, "float.onnx")
        onnx.save(model, float_path)
        # `reduce_range` avoids the saturation that `aligner.quantization` describes.
        quantize_dynamic(
            float_path,
            output_path,
            ["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
