"""A recursive descent parser for the regular expressions that docs/search.md describes."""

import re
import unicodedata
from collections import deque

from transcribe.core.exceptions import ServiceError
from transcribe.search.analysis.terms import MAX_TERM_LENGTH, TERM_PATTERN
from transcribe.search.query.automaton import (
    ANY_LETTER,
    MARK_RANGES,
    Alternation,
    Concatenation,
    LetterSet,
    Node,
    Repetition,
)

MAX_REGEX_LENGTH = 100
MAX_RANGE_SIZE = 64
COUNT_PATTERN = re.compile(r"\{([0-9]{1,2})(,?)([0-9]{0,2})\}")
TOKEN_PATTERN = re.compile(rf"\{{[0-9,]*\}}|\w[{MARK_RANGES}]*|.", re.DOTALL)
QUANTIFIERS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


def parse_regex(text: str) -> Node:
    """Parse `text`, or raise `ServiceError`. It matches whole terms, so anchors are optional."""
    if len(text) > MAX_REGEX_LENGTH:
        raise ServiceError(
            "A pattern may have %(limit)d characters at most.", limit=MAX_REGEX_LENGTH
        )
    text = unicodedata.normalize("NFC", text.lower()).removeprefix("^").removesuffix("$")
    tokens = deque(TOKEN_PATTERN.findall(text))
    node = _parse_alternation(tokens)
    if tokens:
        raise _build_token_error(tokens[0])
    return node


def _parse_alternation(tokens: deque[str]) -> Node:
    items = [_parse_concatenation(tokens)]
    while tokens and tokens[0] == "|":
        tokens.popleft()
        items.append(_parse_concatenation(tokens))
    return Alternation(tuple(items)) if len(items) > 1 else items[0]


def _parse_concatenation(tokens: deque[str]) -> Node:
    items = [_parse_repetition(tokens)]
    while tokens and tokens[0] not in ("|", ")"):
        items.append(_parse_repetition(tokens))
    return Concatenation(tuple(items)) if len(items) > 1 else items[0]


def _parse_repetition(tokens: deque[str]) -> Node:
    item = _parse_atom(tokens)
    if tokens and tokens[0] in QUANTIFIERS:
        return Repetition(item, *QUANTIFIERS[tokens.popleft()])
    if tokens and (match := COUNT_PATTERN.fullmatch(tokens[0])):
        min_count = int(match[1])
        max_count = int(match[3]) if match[3] else None if match[2] else min_count
        if max_count is None or max(min_count, 1) <= max_count <= MAX_TERM_LENGTH:
            tokens.popleft()
            return Repetition(item, min_count, max_count)
    return item


def _parse_atom(tokens: deque[str]) -> Node:
    token = _pop_token(tokens)
    if token == ".":
        return ANY_LETTER
    if token == "[":
        return _parse_letter_set(tokens)
    if token == "(":
        node = _parse_alternation(tokens)
        _pop_token(tokens)
        return node
    return LetterSet(frozenset([_validate_letter(token)]))


def _parse_letter_set(tokens: deque[str]) -> LetterSet:
    is_negated = bool(tokens and tokens[0] == "^" and tokens.popleft())
    letters: set[str] = set()
    while (token := _pop_token(tokens)) != "]" or not letters:
        letters.add(_validate_letter(token))
        if tokens and tokens[0] == "-":
            tokens.popleft()
            letters.update(_expand_range(token, _validate_letter(_pop_token(tokens))))
    return LetterSet(frozenset(letters), is_negated)


def _expand_range(first: str, last: str) -> list[str]:
    if len(first + last) > 2 or not 0 <= ord(last) - ord(first) < MAX_RANGE_SIZE:
        raise _build_token_error(f"{first}-{last}")
    return list(filter(TERM_PATTERN.fullmatch, map(chr, range(ord(first), ord(last) + 1))))


def _pop_token(tokens: deque[str]) -> str:
    if not tokens:
        raise ServiceError("The pattern ends too early. A letter or a closing bracket is missing.")
    return tokens.popleft()


def _validate_letter(token: str) -> str:
    if not TERM_PATTERN.fullmatch(token) or re.match(f"[{MARK_RANGES}]", token):
        raise _build_token_error(token)
    return token


def _build_token_error(token: str) -> ServiceError:
    return ServiceError(
        "The pattern cannot have “%(token)s” there. It matches one word, and takes letters and"
        " . [ ] ( ) | ? * + { }",
        token=token,
    )
