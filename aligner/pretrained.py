"""The pretrained models that an aligner is built on. Importing this module does not load torch.

A model's name is a local directory, or a name on the Hugging Face hub.
"""

import json
from pathlib import Path

PARAKEET_MODEL = "nvidia/parakeet-tdt-0.6b-v3"
WHISPER_SMALL_MODEL = "openai/whisper-small"
CONFIG_FILENAME, WEIGHTS_FILENAME = "config.json", "model.safetensors"
TOKENIZER_FILENAME, PROCESSOR_FILENAME = "tokenizer.json", "processor_config.json"


def is_parakeet_model(model_name: str) -> bool:
    try:
        config = json.loads((Path(model_name) / CONFIG_FILENAME).read_bytes())
    except OSError, ValueError:
        return model_name.lower() == PARAKEET_MODEL
    return isinstance(config, dict) and config.get("model_type") == "parakeet_tdt"


def fetch_model_file(model_name: str, filename: str) -> Path:
    """Return the path of a model's file, downloading it unless it is cached."""
    if Path(model_name).is_dir():
        return Path(model_name) / filename
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    try:
        return Path(hf_hub_download(model_name, filename, local_files_only=True))
    except LocalEntryNotFoundError:
        return Path(hf_hub_download(model_name, filename))


def fetch_model_files(model_name: str) -> Path:
    """Download the files that an aligner reads, unless they are cached. Return their directory."""
    filenames = [CONFIG_FILENAME, WEIGHTS_FILENAME]
    if is_parakeet_model(model_name):
        filenames += [TOKENIZER_FILENAME, PROCESSOR_FILENAME]
    paths = [fetch_model_file(model_name, filename) for filename in filenames]
    for path in paths:
        path.stat()
    return paths[0].parent
