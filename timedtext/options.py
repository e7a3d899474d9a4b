"""The user's options for reading a transcript file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

MAX_LISTED_NAMES = 12


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """The field names are stored as JSON keys in the options of import jobs."""

    # Detected if empty.
    encoding: str = ""
    # The names of the speech tiers. If empty, they are inferred from names and content.
    tiers: Sequence[str] = ()
    # The recording to select from a file that has several.
    recording: str = ""
    # Instead of failing, use the first of several recordings or a tier without words, with a note.
    lenient: bool = False
    # The audio or video file's name. It selects among the media that an ELAN file links.
    media: str = ""


def format_name_list(names: Iterable[str]) -> str:
    """Quote the names for a message, truncating long names and long lists."""
    quoted_names = [f"“{name:.60}”" for name in names]
    omitted_count = len(quoted_names) - MAX_LISTED_NAMES
    suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
    return ", ".join(quoted_names[:MAX_LISTED_NAMES]) + suffix
