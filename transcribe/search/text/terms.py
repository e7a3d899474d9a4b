"""The terms of written text, with their keys and character offsets."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import regex

from transcribe.search.analysis.keys import KeyKind, build_form_key
from transcribe.search.analysis.lemmas import get_index_roots
from transcribe.search.analysis.terms import extract_terms

# No term extends past a run. The tokenizer joins the digit groups of "10 000".
RUN_PATTERN = regex.compile(
    r"(?<!\d[.,:])[1-9]\d{0,2}(?:\s\d{3}){1,5}(?![\p{L}\p{N}])|[\p{L}\p{N}\p{M}\p{Cf}]+"
)
CACHE_SIZE = 100_000
# Only a script without spaces has longer runs, and they do not repeat.
MAX_CACHED_RUN_LENGTH = 60
CONTEXT_LENGTH = 100
ELLIPSIS = "…"


class Excerpt(NamedTuple):
    left: str
    match: str
    right: str


def list_terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(_get_run_terms, RUN_PATTERN.findall(text))))


def iter_term_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end offset in `text` of each term of `list_terms`."""
    for run in RUN_PATTERN.finditer(text):
        terms = _get_run_terms(run[0])
        lowercase_run, offset = run[0].lower(), 0
        for term in terms:
            start = lowercase_run.find(term, offset) if len(terms) > 1 else -1
            if start < 0:
                yield run.span()
            else:
                offset = start + len(term)
                yield run.start() + start, run.start() + offset


def build_term_keys(term: str, language_code: str) -> frozenset[str]:
    """Return the keys by which a word target finds `term`."""
    roots = get_index_roots(term, language_code)
    return frozenset([build_form_key(term), *(KeyKind.ROOT + root for root in roots)])


def get_match_span(spans: list[tuple[int, int]], index: int, length: int) -> tuple[int, int]:
    """Return the offsets of `length` terms from `index`, cut at the last of `spans`."""
    return spans[index][0], spans[min(index + length, len(spans)) - 1][1]


def build_excerpt(text: str, start: int, end: int) -> Excerpt:
    """Return `text[start:end]` with up to CONTEXT_LENGTH characters of its line on each side."""
    left, right = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
    if len(left) > CONTEXT_LENGTH:
        left = ELLIPSIS + _get_longest(left[-CONTEXT_LENGTH:].split(" ", 1))
    if len(right) > CONTEXT_LENGTH:
        right = _get_longest(right[:CONTEXT_LENGTH].rsplit(" ", 1)) + ELLIPSIS
    return Excerpt(left, text[start:end], right)


def _get_longest(parts: Iterable[str]) -> str:
    return max(parts, key=len)


def _get_run_terms(run: str) -> list[str]:
    return _get_cached_terms(run) if len(run) <= MAX_CACHED_RUN_LENGTH else extract_terms(run)


_get_cached_terms = lru_cache(maxsize=CACHE_SIZE)(extract_terms)
