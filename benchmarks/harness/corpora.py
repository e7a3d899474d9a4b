"""The shared corpora that have a training set and a cases.tsv."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness.paths import SHARED_DATA_DIRECTORY


@dataclass(frozen=True)
class Corpus:
    # The directory under the shared data.
    name: str
    language_code: str

    @property
    def cases_path(self) -> Path:
        return SHARED_DATA_DIRECTORY / self.name / "dev" / "cases.tsv"

    def list_recordings(self, split: str, pattern: str = "*") -> list[Path]:
        """`split` is "train" or "dev". Each recording has a .vtt file of the same name."""
        return sorted((SHARED_DATA_DIRECTORY / self.name / split).glob(f"{pattern}.opus"))


CALLS = Corpus("english/calls", "en")
CZECH = Corpus("czech", "cs")
KICHWA = Corpus("kichwa", "qu")
