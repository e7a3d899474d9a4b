"""A recursive descent parser for the query syntax that docs/search.md describes."""

from collections import deque
from dataclasses import dataclass

import regex
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from transcribe.core.exceptions import ServiceError
from transcribe.search.analysis.terms import extract_terms
from transcribe.search.query.plans import And, Expression, Leaf, Or, iter_leaves

MAX_QUERY_LENGTH = 500
MAX_NESTING_DEPTH = 8
QUOTES = '"„“”«»「」'
REGEX_PREFIX = "re:"
# Of regular expressions, words with a leading or inner star, and sequences with phone classes.
MAX_PATTERN_COUNT = 4
# A star that is not only at the end of its word.
WILDCARD_PATTERN = regex.compile(r"\*\S*[\p{L}\p{N}]")
PHONE_CLASS_PATTERN = regex.compile(r"<[^<>]*>|\[[^\[\]]*\]")
TOKEN_PATTERN = regex.compile(
    rf"""
      [()] | -(?=[^\s\d-])
    | (?:{REGEX_PREFIX})?/[^/]*/(?![^\s)])
    | [~=]?[{QUOTES}][^{QUOTES}]*[{QUOTES}]?
    | [^\s(){QUOTES}]+
    """,
    regex.VERBOSE,
)
NON_OPERAND_TOKENS = ("AND", "OR", "NOT", "-", ")")


class MatchMode(TextChoices):
    INFLECTED = "inflected", _("Any form of the word")
    EXACT = "exact", _("Exact form")
    SOUND = "sound", _("Sounds alike")
    PHONES = "phones", _("Sequence of phones")
    REGEX = "regex", _("Regular expression")


MATCH_MODES_BY_PREFIX = {"=": MatchMode.EXACT, "~": MatchMode.SOUND, "/": MatchMode.PHONES}


@dataclass(frozen=True)
class Phrase:
    """One or more words, a sequence of phones, or a regular expression."""

    text: str
    match_mode: MatchMode


def parse_query(query: str, default_mode: MatchMode = MatchMode.INFLECTED) -> Expression[Phrase]:
    """Parse `query`, or raise `ServiceError`. A phrase without a prefix has `default_mode`."""
    if len(query) > MAX_QUERY_LENGTH:
        raise ServiceError(
            "A search may have %(limit)d characters at most.", limit=MAX_QUERY_LENGTH
        )
    if default_mode is MatchMode.PHONES and "/" not in query:
        query = f"/{query}/"
    if default_mode is MatchMode.REGEX and "/" not in query:
        query = f"{REGEX_PREFIX}/{query.strip()}/"
    tokens = deque(filter(_is_significant_token, TOKEN_PATTERN.findall(query)))
    if all(token in (*NON_OPERAND_TOKENS, "(") for token in tokens):
        raise ServiceError("Type a word to search for.")
    expression = _parse_or(tokens, default_mode, depth=0)
    if tokens:
        raise ServiceError("A bracket is closed that was never opened.")
    if sum(map(_count_patterns, iter_leaves(expression, include_negated=True))) > MAX_PATTERN_COUNT:
        raise ServiceError("A search may have %(limit)d patterns at most.", limit=MAX_PATTERN_COUNT)
    return expression


def _count_patterns(phrase: Phrase) -> int:
    if phrase.match_mode is MatchMode.PHONES:
        return int(bool(PHONE_CLASS_PATTERN.search(phrase.text)))
    return 1 if phrase.match_mode is MatchMode.REGEX else len(WILDCARD_PATTERN.findall(phrase.text))


def _is_significant_token(token: str) -> bool:
    return token in ("(", ")", "-") or bool(extract_terms(token))


def _accept_token(tokens: deque[str], *expected_tokens: str) -> bool:
    """Consume the next token if it is one of `expected_tokens`, and return whether it was."""
    return bool(tokens and tokens[0] in expected_tokens and tokens.popleft())


def _parse_or(tokens: deque[str], default_mode: MatchMode, depth: int) -> Expression[Phrase]:
    operands = [_parse_and(tokens, default_mode, depth)]
    while _accept_token(tokens, "OR"):
        operands.append(_parse_and(tokens, default_mode, depth))
    return operands[0] if len(operands) == 1 else Or(tuple(operands))


def _parse_and(tokens: deque[str], default_mode: MatchMode, depth: int) -> Expression[Phrase]:
    operands: list[Expression[Phrase]] = []
    negated_operands: list[Expression[Phrase]] = []
    while True:
        is_negated = _accept_token(tokens, "NOT", "-")
        operand = _parse_operand(tokens, default_mode, depth)
        (negated_operands if is_negated else operands).append(operand)
        if not _accept_token(tokens, "AND") and (not tokens or tokens[0] in ("OR", ")")):
            break
    if not operands:
        raise ServiceError("NOT needs a word to look for beside it, as in: bridge NOT stone.")
    if len(operands) == 1 and not negated_operands:
        return operands[0]
    return And(tuple(operands), tuple(negated_operands))


def _parse_operand(tokens: deque[str], default_mode: MatchMode, depth: int) -> Expression[Phrase]:
    if not tokens or tokens[0] in NON_OPERAND_TOKENS:
        raise ServiceError("A word is missing beside AND, OR, NOT or a bracket.")
    if not _accept_token(tokens, "("):
        return Leaf(_parse_phrase(tokens.popleft(), default_mode))
    if depth == MAX_NESTING_DEPTH:
        raise ServiceError("Brackets may go %(limit)d deep at most.", limit=MAX_NESTING_DEPTH)
    expression = _parse_or(tokens, default_mode, depth + 1)
    if not _accept_token(tokens, ")"):
        raise ServiceError("A bracket is opened and never closed.")
    return expression


def _parse_phrase(token: str, default_mode: MatchMode) -> Phrase:
    if token.startswith(f"{REGEX_PREFIX}/"):
        if not (match := regex.fullmatch("/([^/]*)/", token.removeprefix(REGEX_PREFIX))):
            raise ServiceError("Put a pattern between two slashes, as in: re:/ka.*/")
        return Phrase(match[1], MatchMode.REGEX)
    match_mode, text = default_mode, token
    if token[0] in MATCH_MODES_BY_PREFIX:
        match_mode, text = MATCH_MODES_BY_PREFIX[token[0]], token[1:]
    if match_mode is MatchMode.PHONES:
        return Phrase(text.strip("/"), match_mode)
    return Phrase(text.strip(QUOTES), match_mode)
