"""A faster-whisper model that decodes chunks in parallel, and encodes on a GPU or in bf16."""

import shutil
from pathlib import Path

import torch
from ctranslate2 import StorageView
from faster_whisper import WhisperModel
from safetensors.torch import save_file

from aligner.acoustic.encoder import WhisperEncoder, load_encoder_weights
from aligner.acoustic.precision import select_backend
from aligner.array_types import Float32Array

# The subdirectory of a converted model that holds the encoder for torch.
ENCODER_DIRECTORY_NAME = "encoder"
# One chunk per core is faster than several cores per chunk. Workers share the weights, but each
# has its own activation memory.
MAX_WORKER_COUNT = 4


class ParallelWhisperModel(WhisperModel):
    def __init__(self, model_directory: Path, chunk_count: int) -> None:
        core_count = torch.get_num_threads()
        self.worker_count = max(min(chunk_count, core_count, MAX_WORKER_COUNT), 1)
        super().__init__(
            str(model_directory),
            device="cpu",
            compute_type="int8",
            cpu_threads=core_count // self.worker_count,
            num_workers=self.worker_count,
        )
        encoder_directory = model_directory / ENCODER_DIRECTORY_NAME
        backend = select_backend()
        # The decoder stays on the CPU: CTranslate2 needs CUDA 12, and torch installs CUDA 13.
        has_encoder = not backend.is_quantized and encoder_directory.is_dir()
        self._encoder = WhisperEncoder(str(encoder_directory), backend) if has_encoder else None

    def encode(self, features: Float32Array) -> StorageView:
        """Map log-mels of shape ([batch_size,] mel_count, 3000) to (batch_size, 1500, width)."""
        if self._encoder is None:
            return super().encode(features)
        batch = torch.from_numpy(features).reshape(-1, *features.shape[-2:])
        return StorageView.from_array(self._encoder.compute_final_output(batch).numpy())


def export_encoder(checkpoint: Path, model_directory: Path) -> None:
    """With a GPU or bf16, save a checkpoint's encoder inside its converted `model_directory`."""
    if (backend := select_backend()).is_quantized:
        return
    encoder_directory = model_directory / ENCODER_DIRECTORY_NAME
    encoder_directory.mkdir()
    shutil.copyfile(checkpoint / "config.json", encoder_directory / "config.json")
    shards = map(load_encoder_weights, checkpoint.glob("model*.safetensors"))
    weights = {key: weight.to(backend.dtype) for shard in shards for key, weight in shard.items()}
    save_file(weights, encoder_directory / "model.safetensors")
