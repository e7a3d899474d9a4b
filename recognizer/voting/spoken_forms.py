"""Gives one key to a numeral or abbreviation and to the words that another system has for it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, permutations

import regex

from lexicon.verbalization import GROUPED_DIGITS, WORD_SEPARATOR, Verbalizer, is_written_out
from recognizer.voting.network import Column, build_network, get_key
from recognizer.voting.systems import Token
from timedtext.tokenizer import to_wordform

# A reading may start this many tokens after the previous match.
MAX_SEARCH_OFFSET = 24
MAX_READING_TOKEN_COUNT = 24
NUMBER = regex.compile(r"\d+")

# The number of tokens to merge, and their new key.
type Merge = tuple[int, str]


def align_spoken_forms(
    sequences: Sequence[Sequence[Token]], verbalizer: Verbalizer
) -> list[Column]:
    """Return the network of `sequences`, in which "1945" and its reading share one column.

    Tokens are merged only where the systems differ, so two readings of a numeral stay distinct
    words wherever no system has that numeral.
    """
    columns = build_network(sequences)
    # For each system, by the first word of the tokens to merge.
    merges: list[dict[tuple[int, int], Merge]] = [{} for _ in sequences]
    for written_index, spoken_index in permutations(range(len(sequences)), 2):
        for written_tokens, tokens in _iter_differences(columns, written_index, spoken_index):
            for written, run in _match_readings(written_tokens, tokens, verbalizer):
                # Of two tokens that match each other, as "1,000" and "1000" do, one keeps its key.
                is_mutual = len(run) == 1 and any(_match_readings(run, [written], verbalizer))
                if not is_mutual or written.key < run[0].key:
                    position, merge = _get_position(run[0]), (len(run), written.key)
                    merges[spoken_index][position] = max(
                        merge, merges[spoken_index].get(position, merge)
                    )
    if not any(merges):
        return columns
    return build_network(list(map(_apply_merges, sequences, merges, strict=True)))


def _get_position(token: Token) -> tuple[int, int]:
    return token.words[0].segment_index, token.words[0].word_index


def _iter_differences(
    columns: Sequence[Column], first: int, second: int
) -> Iterator[tuple[list[Token], list[Token]]]:
    """Yield the tokens of two systems in each run of columns where their keys differ."""
    pairs = ((column[first], column[second]) for column in columns)
    nonempty_pairs = filter(any, pairs)
    for is_equal, group in groupby(
        nonempty_pairs, lambda pair: get_key(pair[0]) == get_key(pair[1])
    ):
        if not is_equal:
            first_tokens, second_tokens = zip(*group, strict=True)
            yield list(filter(None, first_tokens)), list(filter(None, second_tokens))


def _match_readings(
    written_tokens: Sequence[Token], tokens: Sequence[Token], verbalizer: Verbalizer
) -> Iterator[tuple[Token, Sequence[Token]]]:
    """Yield each of `written_tokens` that has a reading in `tokens`, with that run of `tokens`."""
    offset = 0
    for written in written_tokens:
        readings = _get_readings(written, verbalizer) - {written.key}
        for start in (
            range(offset, min(offset + MAX_SEARCH_OFFSET, len(tokens))) if readings else ()
        ):
            window = tokens[start : start + MAX_READING_TOKEN_COUNT]
            token_count = _count_reading_tokens(readings, window, verbalizer)
            if token_count and not _are_different_numbers(written, window[:token_count]):
                yield written, window[:token_count]
                offset = start + token_count
                break


def _are_different_numbers(written: Token, run: Sequence[Token]) -> bool:
    """Return whether both sides have digits that differ, as "1.5" and "15" do."""
    numbers = NUMBER.findall(GROUPED_DIGITS.sub(_remove_separators, written.key))
    text = " ".join(token.key for token in run)
    other_numbers = NUMBER.findall(GROUPED_DIGITS.sub(_remove_separators, text))
    return bool(numbers and other_numbers) and numbers != other_numbers


def _remove_separators(match: regex.Match[str]) -> str:
    return "".join(NUMBER.findall(match[0]))


def _count_reading_tokens(
    readings: frozenset[str], tokens: Sequence[Token], verbalizer: Verbalizer
) -> int:
    """Return the length of the longest prefix of `tokens` that spells one of `readings`, or 0."""
    match_length = 0
    # Spaces are ignored, because systems differ in whether they join the parts of a number.
    remainders = {reading.replace(" ", "") for reading in readings}
    for length, token in enumerate(tokens, 1):
        forms = [form.replace(" ", "") for form in {token.key} | _get_readings(token, verbalizer)]
        remainders = {
            remainder.removeprefix(form)
            for remainder in remainders
            for form in forms
            if form and remainder.startswith(form)
        }
        if not remainders:
            break
        if "" in remainders:
            match_length = length
    return match_length


def _get_readings(token: Token, verbalizer: Verbalizer) -> frozenset[str]:
    word = token.words[0].word
    return _verbalize_occurrence(word.occurrence, word.spoken, verbalizer)


@lru_cache(10_000)
def _verbalize_occurrence(occurrence: str, spoken: str, verbalizer: Verbalizer) -> frozenset[str]:
    """Return space-separated readings. That of a hyphenated word is its parts."""
    texts = [text for text, _ in verbalizer.verbalize_token(occurrence, detect_initialisms=False)]
    wordform = to_wordform(occurrence)
    if "-" in wordform.strip("-") and is_written_out(wordform):
        texts.append(wordform)
    return frozenset(WORD_SEPARATOR.sub(" ", text.lower()).strip() for text in (*texts, spoken)) - {
        ""
    }


def _apply_merges(tokens: Sequence[Token], merges: dict[tuple[int, int], Merge]) -> list[Token]:
    merged_tokens, index = [], 0
    while index < len(tokens):
        token = tokens[index]
        token_count, key = merges.get(_get_position(token), (1, token.key))
        run = tokens[index : index + token_count]
        words = tuple(word for part in run for word in part.words)
        merged_tokens.append(Token(key, words, run[len(run) // 2].time))
        index += token_count
    return merged_tokens
