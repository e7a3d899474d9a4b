"""Marks: notes in brackets for audio that is not a word, such as `[unclear]` and `(laughs)`."""

from collections.abc import Iterator

import regex

from timedtext.vocabulary import load_word_list

ANGLE_MARK = r"<\p{L}[\p{L}\p{M}\d _'/-]{0,58}[\p{L}\p{M}\d]>"
# Round brackets also enclose speech, so the content of the group "phrase" needs a further test.
MARK_CANDIDATE = regex.compile(
    rf"""
      \[ [^\[\]]{{0,200}} \]
    | (?-x:{ANGLE_MARK})
    | \(\( [^\s()\[\]] [^()\[\]]{{0,199}} \)\)
    | \( \.{{1,4}} \)
    | [(（] (?P<phrase>[^()（）\[\]<>]{{1,80}}) [)）]
    """,
    regex.VERBOSE,
)
PHRASE_WORD = regex.compile(r"\p{L}[\p{L}\p{M}'’-]*")
OPENING_BRACKETS = "[<(（"
CLOSING_BRACKETS = "]>)）"


def iter_marks(text: str) -> Iterator[regex.Match[str]]:
    for match in MARK_CANDIDATE.finditer(text):
        if match["phrase"] is None or is_event_description(match["phrase"]):
            yield match


def is_mark(text: str) -> bool:
    if not text.startswith(tuple(OPENING_BRACKETS)):
        return False
    return any(match[0] == text for match in iter_marks(text))


def normalize_mark(mark: str) -> str:
    """Return `mark` in square brackets, so that `(laughs)` and `<laughs>` equal `[laughs]`."""
    return f"[{mark.lstrip(OPENING_BRACKETS).rstrip(CLOSING_BRACKETS).strip()}]"


def is_event_description(phrase: str) -> bool:
    """Return True for "door slams" and "Ann laughs", and False for "which made us laugh".

    Every word must be an event or a modifier, except for numbers and the subject of an action.
    """
    keys = PHRASE_WORD.findall(phrase.casefold())
    events, modifiers = load_word_list("events"), load_word_list("event_modifiers")
    if events.isdisjoint(keys):
        return False
    # The result must not depend on case, because a wordform is in lower case.
    has_name = len(keys) == 2 and keys[1] in load_word_list("actions")
    return all(key in events or key in modifiers for key in keys[has_name:])
