"""Finds and downloads Transformers checkpoints. Importing this module loads no model library."""

import re
from pathlib import Path

from recognizer.exceptions import RecognizerError

# Weights are accepted only as safetensors, because loading a pickle can run arbitrary code.
DOWNLOAD_PATTERNS = ["*.json", "*.txt", "model.safetensors", "model-*.safetensors"]
# A complete checkpoint has one file of each group.
REQUIRED_FILENAME_GROUPS = [
    ["config.json"],
    ["generation_config.json"],
    ["model.safetensors"],
    ["tokenizer.json"],
    ["preprocessor_config.json", "processor_config.json"],
]
HUB_NAME_PATTERN = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def find_cached_checkpoint(model_name: str) -> Path | None:
    """Return the directory of a complete Transformers checkpoint, without using the network."""
    if Path(model_name).is_dir():
        return Path(model_name)
    if not HUB_NAME_PATTERN.fullmatch(model_name):
        return None
    from huggingface_hub import try_to_load_from_cache

    for filenames in REQUIRED_FILENAME_GROUPS:
        paths = (try_to_load_from_cache(model_name, filename) for filename in filenames)
        if (path := next((path for path in paths if isinstance(path, str)), None)) is None:
            return None
    return Path(str(path)).parent


def fetch_checkpoint(model_name: str) -> Path:
    """Return the directory of a Transformers checkpoint, downloading it unless it is cached."""
    if directory := find_cached_checkpoint(model_name):
        return directory
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model_name, allow_patterns=DOWNLOAD_PATTERNS))
    # The hub client's network errors share no base class.
    except Exception as error:
        raise RecognizerError(
            "The model “%(name)s” could not be downloaded (%(error_type)s). "
            "Check its name, the internet connection and the free disk space.",
            name=model_name,
            error_type=type(error).__name__,
        ) from error
