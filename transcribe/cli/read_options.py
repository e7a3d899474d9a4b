"""The options that control how a transcript file is parsed."""

import codecs
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from timedtext.options import ReadOptions


def add_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --encoding, --tier and --recording, and pass them to `command` as `read_options`."""

    @click.option(
        "--encoding",
        default="",
        metavar="NAME",
        callback=_validate_encoding,
        help="Detected unless given.",
    )
    @click.option(
        "--tier", metavar="NAME", multiple=True, help="A Praat or ELAN tier that holds speech."
    )
    @click.option(
        "--recording", default="", metavar="ID", help="Which of a CTM's or STM's recordings."
    )
    @wraps(command)
    def call_command(encoding: str, tier: tuple[str, ...], recording: str, **kwargs: Any) -> None:
        command(read_options=ReadOptions(encoding, tier, recording), **kwargs)

    return call_command


def _validate_encoding(ctx: click.Context, param: click.Parameter, encoding: str) -> str:
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError as error:
        raise click.BadParameter("Use a name such as utf-8 or windows-1250.") from error
    return encoding
