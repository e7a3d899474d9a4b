"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from lexicon.dictionary import Lexicon

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


@dataclass(frozen=True)
class LanguageOptions:
    language_code: str
    # The text of the letter table, or "".
    letters: str
    # The code of a related language, or "".
    like: str
    mixed_codes: tuple[str, ...]

    def load_lexicon(self) -> Lexicon:
        from lexicon import languages
        from lexicon.dictionary import Lexicon
        from lexicon.exceptions import LexiconError

        try:
            language = languages.load(self.language_code, self.letters, self.like)
            return Lexicon(language, [languages.load(code) for code in self.mixed_codes])
        except LexiconError as error:
            raise click.UsageError(str(error)) from error


def add_language_options(command: Callable[..., None]) -> Callable[..., None]:
    """Pass `command` the argument `language_options`, which is None without --language."""

    @click.option("--language", metavar="CODE", help="Such as cs, en or pt-br.")
    @click.option("--letters", type=INPUT_FILE, help="A letter table, for a language eSpeak lacks.")
    @click.option("--like", metavar="CODE", help="With --letters: a related language.")
    @click.option("--mix", metavar="CODE", multiple=True, help="A language that speakers mix in.")
    @wraps(command)
    def call_command(
        language: str | None,
        letters: Path | None,
        like: str | None,
        mix: tuple[str, ...],
        **kwargs: Any,
    ) -> None:
        language_options = None
        if language:
            letter_table = ""
            if letters:
                from lexicon.g2p.table import read_letter_table

                letter_table = read_letter_table(letters)
            language_options = LanguageOptions(language, letter_table, like or "", mix)
        elif letters or like or mix:
            raise click.UsageError("--letters, --like and --mix need --language.")
        command(language_options=language_options, **kwargs)

    return call_command


def add_output_option(help_text: str) -> Callable[..., Any]:
    """Add a required --output, whose directory is validated before any long computation starts."""
    return click.option(
        "-o",
        "--output",
        type=OUTPUT_FILE,
        required=True,
        callback=_validate_output_directory,
        help=help_text,
    )


def _validate_output_directory(ctx: click.Context, param: click.Parameter, path: Path) -> Path:
    if not path.parent.is_dir():
        raise click.BadParameter(f"There is no folder {path.parent}.")
    return path
