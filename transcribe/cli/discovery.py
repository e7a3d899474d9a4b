"""Finds recordings, metadata sheets and the files that accompany them."""

import mimetypes
from collections.abc import Sequence
from pathlib import Path

from audio.decode import validate_audio_file
from audio.exceptions import AudioError
from transcribe.exchange.filenames import normalize_name
from transcribe.exchange.metadata import is_metadata_sheet
from transcribe.exchange.sheets import is_sheet_file
from transcribe.imports.pairing import is_transcript_file, list_name_prefixes

# Not every system's MIME table has these.
MEDIA_SUFFIXES = (".flac", ".m4a", ".mkv", ".ogg", ".opus", ".wma")


def list_files(directory: Path) -> list[Path]:
    """Return the files in `directory`, recursively, except hidden files and directories."""
    return sorted(
        path
        for path in directory.rglob("*")
        if path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(directory).parts)
    )


def is_importable(path: Path) -> bool:
    """Return whether `path` is a recording or a metadata sheet."""
    return is_metadata_sheet(path) if is_sheet_file(path) else is_recording(path)


def find_siblings(paths: Sequence[Path]) -> list[Path]:
    """Return the other files that are beside one of `paths` and start with its stem and a dot.

    Recordings and metadata sheets are excluded: they are imported only if they are named.
    """
    names = {(path.parent, normalize_name(path.stem)) for path in paths}
    excluded_paths = set(paths)
    return [
        path
        for directory in sorted({path.parent for path in paths})
        for path in sorted(directory.iterdir())
        if any((directory, prefix) in names for prefix in list_name_prefixes(path))
        and path not in excluded_paths
        and path.is_file()
        and not is_importable(path)
    ]


def is_recording(path: Path) -> bool:
    """Return whether `path` has a media suffix or can be decoded.

    A corrupt file with a media suffix counts, so that it is reported instead of skipped.
    """
    if is_transcript_file(path):
        return False
    if (mimetypes.guess_type(path.name)[0] or "").startswith(("audio/", "video/")):
        return True
    try:
        validate_audio_file(path)
    except AudioError:
        return path.suffix.lower() in MEDIA_SUFFIXES
    return True
