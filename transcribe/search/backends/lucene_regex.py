"""Translates a key pattern to Lucene's regular expressions, which it compiles to an automaton."""

from collections.abc import Iterable

from transcribe.search.analysis.keys import WORD_END_MARKER
from transcribe.search.query.automaton import (
    MARK_RANGES,
    Alternation,
    Concatenation,
    LetterSet,
    Node,
    Repetition,
)
from transcribe.search.query.key_patterns import KeyPattern, PhonePattern

# Letters and phones have no character that is special in this syntax, so none is escaped.
MARK = f"[{MARK_RANGES}]"
FORM_CHARACTER = f"[^{WORD_END_MARKER}]"


def translate_key_pattern(pattern: KeyPattern) -> str:
    """Return an expression for the whole key, without its distance."""
    if isinstance(pattern, PhonePattern):
        phones = "".join(f"{_join_with_or(sorted(phones))}\\." for phones in pattern.phone_sets)
        return pattern.key_kind + phones + (WORD_END_MARKER if pattern.ends_word else ".*")
    # "&" is intersection. The last part of a key is empty if the term has no diacritics.
    term = f"({_translate_node(pattern.node)}&.+)"
    if pattern.ignores_diacritics:
        return f"{pattern.key_kind}{term}{WORD_END_MARKER}.*"
    return f"{pattern.key_kind}({term}{WORD_END_MARKER}|{FORM_CHARACTER}*{WORD_END_MARKER}{term})"


def _translate_node(node: Node) -> str:
    match node:
        case LetterSet(letters, is_negated=False):
            return _join_with_or(sorted(letters))
        case LetterSet(letters):
            initials = sorted({letter[0] for letter in letters})
            other_letter = f"[^{WORD_END_MARKER}{MARK_RANGES}{''.join(initials)}]{MARK}*"
            marked_initials = sorted({letter[0] for letter in letters if len(letter) > 1})
            expressions = [other_letter, *_exclude_letters(letters, marked_initials)]
            # One branch for all of these keeps Lucene's automaton small.
            if plain_initials := "".join(sorted(set(initials) - set(marked_initials))):
                expressions.append(f"[{plain_initials}]{MARK}+")
            return _join_with_or(expressions)
        case Concatenation(items):
            return f"({''.join(map(_translate_node, items))})"
        case Alternation(items):
            return _join_with_or(map(_translate_node, items))
        case Repetition(item, min_count, max_count):
            return f"({_translate_node(item)}{{{min_count},{max_count or ''}}})"


def _exclude_letters(letters: frozenset[str], prefixes: Iterable[str]) -> Iterable[str]:
    """Yield expressions for the letters that start with one of `prefixes` and are not `letters`.

    Lucene 10 has no complement operator.
    """
    for prefix in prefixes:
        extensions = (letter for letter in letters - {prefix} if letter.startswith(prefix))
        next_marks = sorted({letter[len(prefix)] for letter in extensions})
        if prefix not in letters:
            yield prefix
        other_mark = f"({MARK}&[^{''.join(next_marks)}])" if next_marks else MARK
        yield f"{prefix}{other_mark}{MARK}*"
        yield from _exclude_letters(letters, [prefix + mark for mark in next_marks])


def _join_with_or(expressions: Iterable[str]) -> str:
    return f"({'|'.join(expressions)})"
