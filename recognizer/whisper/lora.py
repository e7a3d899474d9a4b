"""Whisper with a LoRA adapter: building the model, and saving, loading and merging the adapter.

An adapter file holds only weights, so changing a constant here breaks every stored adapter.
"""

from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from peft.helpers import rescale_adapter_scale
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import AttentionInterface, WhisperForConditionalGeneration
from transformers.integrations.sdpa_attention import sdpa_attention_forward

from aligner.acoustic.kernels import compute_attention

LORA_RANK = 64
# Gradients stop below these top layers of the encoder, which bounds a step's time and memory.
ADAPTED_ENCODER_LAYER_COUNT = 8
# Training with a batch size of one overshoots: validation WER is lowest for a scaled-down update.
MERGE_SCALE = 0.7
ATTENTION_IMPLEMENTATION = "by_head"


def _forward_attention(module: Any, *inputs: Tensor, **options: Any) -> tuple[Tensor, Any]:
    """Compute attention for a batch of one. Whisper has already scaled the queries."""
    # In float32, torch's kernel is faster.
    if module.is_causal or inputs[0].is_cuda or inputs[0].dtype == torch.float32:
        return sdpa_attention_forward(module, *inputs, **options)  # type: ignore[arg-type]
    queries, keys, values = (batch[0] for batch in inputs[:3])
    return compute_attention(queries, keys, values)[None], None


AttentionInterface.register(ATTENTION_IMPLEMENTATION, _forward_attention)


def load_lora_model(checkpoint: Path, dtype: torch.dtype) -> Any:
    """Return a PEFT model whose new adapter does not yet change its output."""
    model = WhisperForConditionalGeneration.from_pretrained(
        checkpoint, dtype=dtype, attn_implementation=ATTENTION_IMPLEMENTATION
    )
    layer_count = model.config.encoder_layers
    layer_indices = range(max(layer_count - ADAPTED_ENCODER_LAYER_COUNT, 0), layer_count)
    encoder_layers = "|".join(map(str, layer_indices))
    pattern = rf".*\.(encoder\.layers\.({encoder_layers})|decoder\.layers\.\d+)\..*(_proj|fc\d)"
    config = LoraConfig(r=LORA_RANK, lora_alpha=LORA_RANK, target_modules=pattern)
    return get_peft_model(model, config)


def save_adapter(model: Any, adapter_path: Path, step: int, elapsed_seconds: float) -> None:
    """Write the adapter atomically, with the training state that `load_adapter` returns."""
    partial_path = adapter_path.with_suffix(".partial")
    weights = get_peft_model_state_dict(model, save_embedding_layers=False)
    save_file(weights, partial_path, {"step": str(step), "seconds": str(elapsed_seconds)})
    partial_path.replace(adapter_path)


def load_adapter(model: Any, adapter_path: Path) -> tuple[int, float]:
    """Load an adapter into `model`, and return the steps and seconds that it has trained for."""
    set_peft_model_state_dict(model, load_file(adapter_path))
    with safe_open(adapter_path, "pt") as adapter:
        return int(adapter.metadata()["step"]), float(adapter.metadata()["seconds"])


def merge_adapter(checkpoint: Path, adapter_path: Path, output_directory: Path) -> None:
    """Save a float16 checkpoint with the adapter merged in at MERGE_SCALE."""
    model = load_lora_model(checkpoint, torch.float32)
    set_peft_model_state_dict(model, load_file(adapter_path))
    with rescale_adapter_scale(model, MERGE_SCALE):
        merged_model = model.merge_and_unload()
    merged_model.half().save_pretrained(output_directory)
