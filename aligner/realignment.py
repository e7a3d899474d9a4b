"""Replaces the phones of aligned words after their pronunciations have changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from aligner.acoustic.emissions import EmissionSource
from aligner.alignment.time_adjustment import relabel_phones, resize_word, restore_original_phones
from aligner.types import MAX_PASSAGE_SECONDS, Passage, Token
from aligner.verification.verifier import analyze_passage
from timedtext.records import Check, Phone, Word

MAX_RUN_SECONDS = 15
MAX_RUN_WORD_COUNT = 50


def has_outdated_phones(token: Token) -> bool:
    """Return whether a word of an aligned segment has phones that are no pronunciation of it."""
    word = token.word
    if word.phones:
        return all(variant.stored_phones != word.symbols for variant in token.pronunciations)
    # It was aligned as a wildcard, unless its text does not occur in the audio.
    return bool(token.pronunciations) and word.timed and word.check is not Check.FAILED


def realign_outdated_words(source: EmissionSource, tokens: Sequence[Token]) -> list[Word]:
    """Return the words of one segment, with new phones and times where the phones are outdated.

    A run of such words stays within its previous span, so no other word moves. Text, checks and
    confidences are unchanged.
    """
    words = [token.word for token in tokens]
    for run in _iter_outdated_runs(tokens):
        words[run] = _realign_run(source, tokens[run])
    return words


def _iter_outdated_runs(tokens: Sequence[Token]) -> Iterator[slice]:
    start = 0
    while start < len(tokens):
        end = start + 1
        if has_outdated_phones(tokens[start]):
            while (
                end < min(len(tokens), start + MAX_RUN_WORD_COUNT)
                and has_outdated_phones(tokens[end])
                and tokens[end].word.end - tokens[start].word.start <= MAX_RUN_SECONDS
            ):
                end += 1
            yield slice(start, end)
        start = end


def _realign_run(source: EmissionSource, tokens: Sequence[Token]) -> list[Word]:
    start, end = tokens[0].word.start, tokens[-1].word.end
    is_alignable = 0 < end - start <= MAX_PASSAGE_SECONDS
    analysis = analyze_passage(source, Passage(start, end, tokens)) if is_alignable else None
    if analysis is None:
        return list(map(_estimate_phones, tokens))
    words = []
    for word, aligned_token in zip(analysis.words, analysis.alignment.words, strict=True):
        word = restore_original_phones(word, aligned_token.pronunciation)
        # The passage's bounds are rounded to frames.
        words.append(resize_word(word, max(word.start, start), min(word.end, end)))
    return words


def _estimate_phones(token: Token) -> Word:
    """Return the word with its best pronunciation, for a span that is too short to align it."""
    word = token.word
    if not token.pronunciations:
        return replace(word, phones=())
    variant = token.pronunciations[0]
    phones = word.phones or (Phone("", word.start, word.end),)
    return relabel_phones(
        replace(word, phones=phones, spoken=variant.spoken), variant.stored_phones
    )
