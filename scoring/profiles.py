"""Profiles: named, versioned normalization rules."""

import hashlib
import tomllib
from collections.abc import Mapping
from dataclasses import astuple, dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from scoring.exceptions import ScoringError, prefix_errors_with_path
from timedtext.io.text import read_text

PROFILE_DIRECTORY = Path(__file__).with_name("data")
MAX_PROFILE_CHARACTERS = 1_000_000
MAX_PHRASE_WORDS = 12
SETTING_CHOICES = {
    "case": ("fold", "ascii", "keep"),
    "punctuation": ("drop", "keep"),
    "marks": ("keep", "drop"),
    "numerals": ("written", "spoken", "expand"),
    "script": ("keep", "latin"),
    "units": ("words", "characters", "non-ascii"),
}
LANGUAGE_ALIASES = {"tl": "fil"}


@dataclass(frozen=True)
class Profile:
    """The field names are the keys of a profile's TOML file. Their order affects `label`."""

    name: str
    version: str = "1"
    language: str = ""
    case: str = "fold"
    punctuation: str = "drop"
    marks: str = "keep"
    numerals: str = "written"
    script: str = "keep"
    units: str = "words"
    # Character replacements, applied before fillers and equivalents are matched.
    letters: tuple[tuple[str, str], ...] = ()
    fillers: tuple[str, ...] = ()
    # Every member of a group is scored as its first member.
    equivalents: tuple[tuple[str, ...], ...] = ()
    # Words for which no equivalence is proposed.
    function_words: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """Name, version and a checksum, which distinguishes two files with the same version."""
        checksum = hashlib.sha256(ascii(astuple(self)).encode()).hexdigest()[:6]
        return f"{self.name} v{self.version} ({checksum})"

    @property
    def has_dotless_i(self) -> bool:
        return self.language.lower().partition("-")[0] in ("tr", "az")

    def with_settings(self, **settings: str) -> Profile:
        """Return a copy with `settings`. Those that differ are appended to its name."""
        changes: dict[str, Any] = {
            key: value for key, value in settings.items() if getattr(self, key) != value
        }
        name = "".join([self.name, *(f"+{key}={value}" for key, value in changes.items())])
        return replace(self, name=name, **changes)


def list_builtin_profiles() -> list[str]:
    return sorted(path.stem for path in PROFILE_DIRECTORY.glob("*.toml"))


@cache
def load_builtin_profile(name: str) -> Profile:
    if name not in list_builtin_profiles():
        raise ScoringError(
            "There is no profile “%(name)s”. Use one of %(names)s.",
            name=name[:40],
            names=", ".join(list_builtin_profiles()),
        )
    return parse_profile((PROFILE_DIRECTORY / f"{name}.toml").read_text(encoding="utf-8"), name)


def get_language_profile(code: str) -> Profile:
    """Return the built-in profile of the language `code`, or else the general one."""
    language = code.lower().replace("_", "-").partition("-")[0]
    language = LANGUAGE_ALIASES.get(language, language)
    if language in list_builtin_profiles():
        return load_builtin_profile(language)
    return replace(load_builtin_profile("general"), language=code)


def get_strict_profile(aware: Profile, strict: Profile | None = None) -> Profile:
    """Return the strict counterpart of `aware`, which shares only its language's case mapping."""
    strict = strict or load_builtin_profile("strict")
    return strict.with_settings(language=aware.language) if aware.has_dotless_i else strict


def load(name_or_path: str) -> Profile:
    """Load a built-in profile by name, or a TOML file by path."""
    path = Path(name_or_path)
    if name_or_path in list_builtin_profiles() or not (path.suffix or path.is_file()):
        return load_builtin_profile(LANGUAGE_ALIASES.get(name_or_path, name_or_path))
    with prefix_errors_with_path(path):
        return parse_profile(read_text(path), path.stem)


def parse_profile(text: str, name: str) -> Profile:
    """Parse a TOML profile. `name` is the default for its "name" key."""
    if len(text) > MAX_PROFILE_CHARACTERS:
        raise ScoringError(
            "A profile may have %(limit)s characters at most.", limit=f"{MAX_PROFILE_CHARACTERS:,}"
        )
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ScoringError("The profile is not valid TOML: %(cause)s.", cause=error) from error
    base_name = data.pop("extends", None)
    base = Profile(name) if base_name is None else load_builtin_profile(str(base_name))
    settings = {key: _parse_setting(base, key, value) for key, value in data.items()}
    return replace(base, **{"name": name, "version": "1", **settings})


def _parse_setting(base: Profile, key: str, value: object) -> Any:
    """Validate `value`. A list is appended to the corresponding list of `base`."""
    if key in ("name", "version", "language"):
        if not isinstance(value, str | int | float) or not 0 < len(str(value)) <= 80:
            raise ScoringError("“%(key)s” must be a short text.", key=key)
        return str(value)
    if key in SETTING_CHOICES:
        if value not in SETTING_CHOICES[key]:
            choices = ", ".join(SETTING_CHOICES[key])
            raise ScoringError("“%(key)s” must be one of %(choices)s.", key=key, choices=choices)
        return value
    if key in ("fillers", "function_words"):
        return getattr(base, key) + _parse_phrases(value, f'{key} = ["uh", "um"]')
    if key == "equivalents":
        example = 'equivalents = [["okay", "ok"], ["all right", "alright"]]'
        groups = value if isinstance(value, list) else [None]
        new_groups = tuple(_parse_phrases(group, example, min_count=2) for group in groups)
        return base.equivalents + new_groups
    if key == "letters":
        if not isinstance(value, Mapping) or not all(
            len(old) == 1 and isinstance(new, str) and len(new) < 9 and " " not in new
            for old, new in value.items()
        ):
            raise ScoringError('Write single letters and what they become: letters = {"ё" = "е"}')
        return base.letters + tuple(value.items())
    raise ScoringError(
        "A profile has no setting “%(key)s”. It has %(keys)s.",
        key=key[:40],
        keys=", ".join(["extends", *(field.name for field in fields(Profile))]),
    )


def _parse_phrases(value: object, example: str, min_count: int = 0) -> tuple[str, ...]:
    if not isinstance(value, list) or len(value) < min_count or {*map(type, value)} - {str}:
        raise ScoringError("Write it like this: %(example)s", example=example)
    for phrase in value:
        if not 0 < len(phrase.split()) <= MAX_PHRASE_WORDS or len(phrase) > 200:
            raise ScoringError(
                "“%(phrase)s” must have 1 to %(limit)s words.",
                phrase=phrase[:40],
                limit=MAX_PHRASE_WORDS,
            )
    return tuple(value)
