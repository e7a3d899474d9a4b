"""Reading of user-supplied letter tables and dictionaries."""

from pathlib import Path

from lexicon.exceptions import LexiconError
from timedtext.exceptions import FormatError


def read_lexicon_text(path: Path) -> str:
    """Return the text at `path`, in its detected encoding, or raise `LexiconError`."""
    # Imported lazily: it is slow to import, and pronunciation does not need it.
    from timedtext.io.text import read_text

    try:
        return read_text(path)
    except FormatError as error:
        raise LexiconError(error) from error
