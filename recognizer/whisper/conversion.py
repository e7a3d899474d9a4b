"""Downloads a Whisper checkpoint and converts it to CTranslate2 format for faster-whisper.

Importing this module loads no model library.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from recognizer.checkpoints import fetch_checkpoint
from recognizer.exceptions import RecognizerError

# Without these, faster-whisper would download a tokenizer and assume 80 mel bins.
COPIED_FILENAMES = ["tokenizer.json", "preprocessor_config.json"]


def prepare_whisper_model(
    model_name: str, output_directory: Path, adapter_path: Path | None = None
) -> Path:
    """Convert a model to int8 unless that is already done, and return the converted directory.

    `model_name` is a name on the Hugging Face hub or a local directory. The result's name does not
    depend on `adapter_path`, so each LoRA adapter needs a separate `output_directory`.
    """
    model_directory = output_directory / (re.sub(r"[^\w.-]+", "--", model_name) + "-int8")
    if model_directory.is_dir():
        return model_directory
    output_directory.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{model_directory}.lock"):
        if not model_directory.is_dir():
            partial_directory = Path(f"{model_directory}.partial")
            try:
                with _open_checkpoint(model_name, adapter_path, output_directory) as checkpoint:
                    _convert_checkpoint(model_name, checkpoint, partial_directory)
                partial_directory.rename(model_directory)
            finally:
                shutil.rmtree(partial_directory, ignore_errors=True)
    return model_directory


@contextmanager
def _open_checkpoint(
    model_name: str, adapter_path: Path | None, temp_parent: Path
) -> Iterator[Path]:
    """Yield the checkpoint's directory, or a temporary one with the adapter merged in."""
    checkpoint = fetch_checkpoint(model_name)
    if adapter_path is None:
        yield checkpoint
        return
    from recognizer.whisper.lora import merge_adapter  # Imports torch.

    with TemporaryDirectory(dir=temp_parent) as merged_directory:
        ignore_weights = shutil.ignore_patterns("model*")
        shutil.copytree(checkpoint, merged_directory, ignore=ignore_weights, dirs_exist_ok=True)
        merge_adapter(checkpoint, adapter_path, Path(merged_directory))
        yield Path(merged_directory)


def _convert_checkpoint(model_name: str, checkpoint: Path, output_directory: Path) -> None:
    if not any(checkpoint.glob("*.safetensors")):
        raise RecognizerError(
            "The model “%(name)s” has no weights in safetensors form.", name=model_name
        )
    from ctranslate2.converters import TransformersConverter

    from recognizer.whisper.model import export_encoder  # Imports torch.

    try:
        converter = TransformersConverter(str(checkpoint), copy_files=COPIED_FILENAMES)
        converter.convert(str(output_directory), quantization="int8", force=True)
        export_encoder(checkpoint, output_directory)
    except (OSError, ValueError, RuntimeError) as error:
        raise RecognizerError(
            "The model “%(name)s” could not be converted: %(cause)s",
            name=model_name,
            cause=str(error).partition("\n")[0],
        ) from error
