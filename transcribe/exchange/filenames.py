"""Filenames that are valid on every operating system."""

import unicodedata
from pathlib import Path

from pathvalidate import sanitize_filename

MAX_STEM_BYTES = 150
MAX_SUFFIX_LENGTH = 20


class UniqueNameGenerator:
    """Generates names that are distinct even on a case-insensitive file system."""

    def __init__(self) -> None:
        self._use_counts: dict[str, int] = {}

    def generate_name(self, title: str) -> str:
        """Return `title`, sanitized, with a suffix such as "-2" if that name is already used."""
        name = stem = sanitize_name(title)
        while name.casefold() in self._use_counts:
            self._use_counts[stem.casefold()] += 1
            name = f"{stem}-{self._use_counts[stem.casefold()]}"
        self._use_counts[name.casefold()] = 1
        return name


def normalize_name(name: str) -> str:
    """Return a key for comparing names regardless of case and Unicode normalization form."""
    return unicodedata.normalize("NFC", name).casefold()


def sanitize_name(title: str) -> str:
    """Return a non-empty filename stem of at most MAX_STEM_BYTES."""
    characters = unicodedata.normalize("NFC", title)
    printable = "".join(character if character.isprintable() else " " for character in characters)
    truncated = " ".join(printable.split()).encode()[:MAX_STEM_BYTES].decode(errors="ignore")
    return str(sanitize_filename(truncated.lstrip(".-~ "), "_", "universal")) or "recording"


def sanitize_suffix(path: Path) -> str:
    """Return the suffix of `path`, with its dot, or "" if it is not alphanumeric."""
    suffix = path.suffix[:MAX_SUFFIX_LENGTH]
    return suffix if suffix[1:].isalnum() else ""
