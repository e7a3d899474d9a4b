"""Correct and corrupted passages from aligned text, on which the error classifier is fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rapidfuzz.distance import Levenshtein

from aligner.acoustic.emissions import EmissionSource
from aligner.frames import round_to_frame
from aligner.tokenization import build_tokens
from aligner.training.text_errors import TextErrorGenerator
from aligner.transcript import NEIGHBOR_COUNT
from aligner.transducer.greedy import extract_words
from aligner.transducer.network import load_transducer
from aligner.types import Passage, Token
from lexicon.dictionary import Lexicon
from timedtext.records import Word

INCORRECT_NEIGHBOR_PROBABILITY = 0.25
BOUNDARY_ERROR_STDDEV_SECONDS = 0.08
MAX_EDIT_WORD_COUNT = 4
MIN_RECOGNIZER_ERROR_PHONES = 3


@dataclass(frozen=True)
class Trial:
    passage: Passage
    # "correct", "machine" for a recognizer's real error, or the kind of a `TextError`.
    kind: str
    # The index of the incorrect word or gap, if there is exactly one.
    error_index: int | None = None


def generate_trials(generator: TextErrorGenerator, passage: Passage) -> Iterator[Trial]:
    """Yield the correct `passage`, and copies of it with each kind of error."""
    tokens = passage.tokens
    yield Trial(passage, "correct")
    content_tokens = [token for token in tokens if not passage.is_filler(token.word)]
    if 0 < len(content_tokens) < len(tokens):
        yield Trial(replace(passage, tokens=content_tokens), "correct")
    tokens = content_tokens
    for error in generator.generate_errors(tokens):
        yield Trial(replace(passage, tokens=error.tokens), error.kind, error.index)
    if passage.before:
        # Duplicate a neighbor at the start or at the end.
        insertions = ((0, passage.before[-1]), (len(tokens), passage.after[0]))
        index, neighbor = generator.rng.choice(insertions)
        extended_tokens = [*tokens[:index], neighbor, *tokens[index:]]
        yield Trial(replace(passage, tokens=extended_tokens), "add", index)


def build_recognizer_trial(
    source: EmissionSource, passage: Passage, lexicon: Lexicon
) -> Trial | None:
    """Return the transducer's own text for a correct `passage`, if it sounds clearly different."""
    output = source.get_transducer_output(*map(round_to_frame, (passage.start, passage.end)))
    if output is None or passage.overlaps:
        return None
    words = [
        Word(word.text, word.start, word.end)
        for word in extract_words(load_transducer(source.model.transducer), output)
        if passage.start <= (word.start + word.end) / 2 <= passage.end
    ]
    tokens = build_tokens(words, lexicon)
    if any(character.isdecimal() for word in words for character in word.occurrence):
        return None
    hypothesis_phones, reference_phones = (
        [
            phone
            for token in text
            if token.pronunciations and not passage.is_filler(token.word)
            for phone in token.pronunciations[0].phones
        ]
        for text in (tokens, passage.tokens)
    )
    distance = Levenshtein.distance(hypothesis_phones, reference_phones)
    is_error = words and distance >= MIN_RECOGNIZER_ERROR_PHONES
    return Trial(replace(passage, tokens=tokens), "machine") if is_error else None


def sample_edit_passage(
    generator: TextErrorGenerator, tokens: Sequence[Token], start_index: int
) -> Passage:
    """Return a few correct words with noisy bounds, between neighbors that may be incorrect."""
    rng = generator.rng
    end_index = min(start_index + rng.randint(1, MAX_EDIT_WORD_COUNT), len(tokens) - 1)
    exact_bounds = tokens[start_index].word.start, tokens[end_index - 1].word.end
    start, end = sorted(rng.gauss(bound, BOUNDARY_ERROR_STDDEV_SECONDS) for bound in exact_bounds)
    before = list(tokens[:start_index][-NEIGHBOR_COUNT:])
    after = list(tokens[end_index : end_index + NEIGHBOR_COUNT])
    previous_word, next_word = before[-1].word, after[0].word
    before[-1] = _perturb_neighbor(
        generator, before[-1], previous_word.start, min(previous_word.end, start)
    )
    after[0] = _perturb_neighbor(generator, after[0], max(next_word.start, end), next_word.end)
    return Passage(start, end, tokens[start_index:end_index], before, after)


def _perturb_neighbor(
    generator: TextErrorGenerator, token: Token, start: float, end: float
) -> Token:
    """Return `token` with new times in seconds, and sometimes with another word's pronunciation."""
    word = replace(token.word, start=min(start, end), end=max(start, end))
    if generator.rng.random() < INCORRECT_NEIGHBOR_PROBABILITY:
        token = (
            generator.sample_similar_token(token)
            or generator.sample_dissimilar_token(token)
            or token
        )
    return replace(token, word=word)
