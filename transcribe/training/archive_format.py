"""The model archive: a ZIP file of safetensors and JSON that moves a model between sites."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from aligner.checkpoint import SETTINGS_FILENAME, WEIGHTS_FILENAME
from recognizer.lm.model import NGRAMS_FILENAME, WORDS_FILENAME
from transcribe.core.exceptions import ServiceError
from transcribe.model_registry.inference.recognition import ADAPTER_FILENAME, TRANSDUCER_FILENAME
from transcribe.model_registry.models import Stage

ARCHIVE_FORMAT_VERSION = 1
MANIFEST_FILENAME = "doslova-model.json"
MODEL_FILENAMES = {
    Stage.ALIGNER: (WEIGHTS_FILENAME, SETTINGS_FILENAME),
    Stage.DICTIONARY: (NGRAMS_FILENAME, WORDS_FILENAME),
    Stage.RESCORED: (NGRAMS_FILENAME, WORDS_FILENAME),
    Stage.WHISPER: (ADAPTER_FILENAME, NGRAMS_FILENAME, WORDS_FILENAME),
    Stage.PARAKEET: (TRANSDUCER_FILENAME, NGRAMS_FILENAME, WORDS_FILENAME),
    Stage.VOTE: (TRANSDUCER_FILENAME, NGRAMS_FILENAME, WORDS_FILENAME),
}
MAX_MODEL_BYTES = 10**9
MAX_MANIFEST_BYTES = 10**6


@dataclass(frozen=True)
class ArchiveManifest:
    kind: Stage
    language: str
    manual_seconds: float
    settings: dict[str, Any]

    def to_bytes(self) -> bytes:
        data = {
            "format": ARCHIVE_FORMAT_VERSION,
            "kind": self.kind,
            "language": self.language,
            "manual_seconds": self.manual_seconds,
            "settings": self.settings,
        }
        return json.dumps(data, indent=1).encode()


def read_manifest(archive_path: Path) -> ArchiveManifest:
    """Return the archive's manifest, after checking its format version, members and size."""
    try:
        with ZipFile(archive_path) as archive, archive.open(MANIFEST_FILENAME) as file:
            data = json.loads(file.read(MAX_MANIFEST_BYTES))
            if data["format"] != ARCHIVE_FORMAT_VERSION:
                raise ServiceError("This model was exported by a newer Doslova. Upgrade this one.")
            manifest = ArchiveManifest(
                kind=Stage(data["kind"]),
                language=str(data["language"]),
                manual_seconds=float(data["manual_seconds"]),
                settings={**data["settings"]},
            )
            filenames = MODEL_FILENAMES[manifest.kind]
            model_bytes = sum(archive.getinfo(filename).file_size for filename in filenames)
    # It is a ValueError, which the next clause would replace.
    except ServiceError:
        raise
    except (BadZipFile, LookupError, ValueError, TypeError, RuntimeError) as error:
        raise ServiceError("This is not a model that Doslova exported.") from error
    if model_bytes > MAX_MODEL_BYTES:
        raise ServiceError("A model may have 1 GB at most.")
    return manifest
