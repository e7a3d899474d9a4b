"""The word lists by which the readers recognize marks, title blocks and notes."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

VOCABULARY_PATH = Path(__file__).with_name("data") / "vocabulary.toml"

type ListName = Literal[
    "events",
    "actions",
    "event_modifiers",
    "field_keys",
    "role_keys",
    "titles",
    "name_particles",
    "prose_introducers",
    "note_headings",
]


@cache
def load_word_list(name: ListName) -> frozenset[str]:
    """Return the case-folded entries of one list."""
    entries = tomllib.loads(VOCABULARY_PATH.read_text("utf-8"))[name].casefold().split()
    return frozenset(entry.replace("_", " ") for entry in entries)
