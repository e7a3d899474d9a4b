"""A trained aligner and its files. Loading one does not import torch."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

FORMAT_VERSION = 2
# Format 1 is the same, but has only one fold.
READABLE_FORMAT_VERSIONS = (1, 2)
WEIGHTS_FILENAME = "heads.safetensors"
SETTINGS_FILENAME = "model.json"
# The logits that each strictness level adds to both thresholds.
STRICTNESS_OFFSETS = {"lenient": 1.5, "normal": 0.0, "strict": -1.0}


@dataclass(frozen=True, slots=True)
class Thresholds:
    """The error logits above which a passage is flagged and rejected.

    The field names are keys in model.json.
    """

    flag: float
    reject: float

    def add_offset(self, offset: float) -> Thresholds:
        return Thresholds(self.flag + offset, self.reject + offset)


@dataclass(frozen=True, eq=False)
class AlignerModel:
    # The Hugging Face name or the local directory of a Whisper model.
    encoder: str
    # Phone n is emission column n + 1.
    inventory: tuple[str, ...]
    # The state dict of each fold's AcousticHeads: see `merge_fold_weights`.
    weights: dict[str, np.ndarray] = field(repr=False)
    thresholds: Thresholds
    # The amount of training data, and the validation metrics.
    report: dict[str, Any] = field(default_factory=dict)
    # Identifies the weights in the emission cache.
    version: str = field(default_factory=lambda: uuid.uuid4().hex)
    # The Parakeet model that also scores texts, if any. The heads do not depend on it, so it is
    # not saved with them.
    transducer: str = ""

    @property
    def fold_count(self) -> int:
        """A model that was trained on drafts has several sets of heads: see `Block.get_fold`."""
        return len({key.rpartition("/")[0] for key in self.weights})

    def get_fold_weights(self, fold: int) -> dict[str, np.ndarray]:
        names = (key for key in self.weights if "/" not in key)
        return {name: self.weights[_get_fold_prefix(fold) + name] for name in names}

    def replace_weights(
        self, weights: dict[str, np.ndarray], report: dict[str, Any]
    ) -> AlignerModel:
        """Return a copy with a new version, and so with its own cached emissions."""
        return replace(self, weights=weights, report=report, version=uuid.uuid4().hex)

    def apply_strictness(self, strictness: str) -> AlignerModel:
        """Return a copy with shifted thresholds, which shares this model's cached emissions."""
        return replace(self, thresholds=self.thresholds.add_offset(STRICTNESS_OFFSETS[strictness]))

    def save(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        save_file(self.weights, directory / WEIGHTS_FILENAME)
        settings = {
            "format": FORMAT_VERSION,
            "version": self.version,
            "encoder": self.encoder,
            "inventory": self.inventory,
            "thresholds": asdict(self.thresholds),
            "report": self.report,
        }
        (directory / SETTINGS_FILENAME).write_text(json.dumps(settings, indent=1), encoding="utf-8")

    @classmethod
    def load(cls, directory: Path) -> AlignerModel:
        settings = json.loads((directory / SETTINGS_FILENAME).read_text(encoding="utf-8"))
        if settings["format"] not in READABLE_FORMAT_VERSIONS:
            raise ValueError(
                f"The aligner in {directory} has format {settings['format']!r}, "
                f"but this version of Doslova reads format {FORMAT_VERSION}. Retrain it."
            )
        return cls(
            encoder=settings["encoder"],
            inventory=tuple(settings["inventory"]),
            weights=load_file(directory / WEIGHTS_FILENAME),
            thresholds=Thresholds(**settings["thresholds"]),
            report=settings["report"],
            version=settings["version"],
        )


def merge_fold_weights(folds: Sequence[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """Return one dictionary, in which the keys of fold n > 0 have the prefix "n/"."""
    return {
        _get_fold_prefix(fold) + key: array
        for fold, weights in enumerate(folds)
        for key, array in weights.items()
    }


def _get_fold_prefix(fold: int) -> str:
    return f"{fold}/" if fold else ""
