"""The display width of text."""

import re
import unicodedata
from collections.abc import Sequence

# Each character below U+0300 takes one column.
VARIABLE_WIDTH_CHARACTER = re.compile(r"[^\x00-\u02ff]")


def compute_display_width(text: str) -> int:
    """Return the width in columns: 1 for a Latin letter, 2 for Han, 0 for a combining mark."""
    if not VARIABLE_WIDTH_CHARACTER.search(text):
        return len(text)
    wide_count = sum(unicodedata.east_asian_width(char) in ("W", "F") for char in text)
    return wide_count + sum(unicodedata.category(char) not in ("Mn", "Cf") for char in text)


def compute_display_widths(texts: Sequence[str]) -> list[int]:
    has_variable_widths = VARIABLE_WIDTH_CHARACTER.search("".join(texts))
    return list(map(compute_display_width if has_variable_widths else len, texts))
