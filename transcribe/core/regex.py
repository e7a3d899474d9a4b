"""Patterns for the ORM's `regex` lookup."""

import re


def build_case_insensitive_pattern(text: str) -> str:
    """Return a pattern that matches `text` literally, ignoring case in any alphabet.

    `icontains` is not enough: SQLite's LIKE, and PostgreSQL under the C locale, fold only ASCII.
    """
    return "".join(map(_build_character_pattern, text))


def _build_character_pattern(character: str) -> str:
    # A case mapping to several characters ("ß" to "SS") does not fit in a character class.
    cases = {character, character.lower(), character.upper()}
    variants = sorted(case for case in cases if len(case) == 1)
    return f"[{''.join(variants)}]" if len(variants) > 1 else re.escape(character)
