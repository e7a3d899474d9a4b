"""Presents an uploaded file to the scoring library under its original name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from scoring.exceptions import ScoringError
from timedtext.exceptions import Message
from transcribe.core.exceptions import ServiceError

MAX_FILENAME_CHARACTERS = 60


@contextmanager
def link_with_original_name(path: Path, filename: str) -> Iterator[Path]:
    """Yield a symbolic link to `path` that is named `filename`.

    Readers detect the format by that name, and quote it in errors. A `ScoringError` is re-raised
    as a `ServiceError` that does not reveal the temporary directory.
    """
    link_name = PurePosixPath(filename).name.strip(".")[-MAX_FILENAME_CHARACTERS:] or "file"
    with TemporaryDirectory() as temp_directory:
        link = Path(temp_directory) / link_name
        link.symlink_to(path.resolve())
        try:
            yield link
        except ScoringError as error:
            raise ServiceError(_remove_substring(error.message, f"{temp_directory}/")) from error


def _remove_substring(message: Message, substring: str) -> Message:
    """Remove `substring` from the id and the parameters of `message`, recursively."""
    params = dict(message.params)
    for name, value in params.items():
        if isinstance(value, Message):
            params[name] = _remove_substring(value, substring)
        elif isinstance(value, str):
            params[name] = value.replace(substring, "")
    return Message(message.message_id.replace(substring, ""), **params)
