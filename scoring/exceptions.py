from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from timedtext.exceptions import DoslovaError, FormatError


class ScoringError(DoslovaError):
    """The input cannot be scored."""


@contextmanager
def prefix_errors_with_path(path: Path) -> Iterator[None]:
    try:
        yield
    except (ScoringError, FormatError) as error:
        raise ScoringError("%(path)s: %(cause)s", path=path, cause=error) from error
