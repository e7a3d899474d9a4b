"""The most probable replacements of one doubtful word.

The candidates are the transducer's n-best list and similarly spelled vocabulary words. A log-linear
model ranks them against each other and against the draft.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from aligner.acoustic.emissions import EmissionSource
from lexicon.dictionary import Lexicon
from recognizer.rescoring.candidates import Candidate
from recognizer.rescoring.formatting import format_replacement
from recognizer.suggestions.n_best import BEAM_WIDTH_NATS, NBestList, decode_n_best
from recognizer.suggestions.spans import SpanScorer, is_replaceable, is_scorable
from recognizer.suggestions.vocabulary import Vocabulary
from timedtext.records import Word
from timedtext.tokenizer import is_wildcard, join_occurrences

MAX_ALTERNATIVE_COUNT = 5
MIN_PROBABILITY = 0.01
# Acoustic gains are compressed beyond about this value.
GAIN_SCALE_NATS = 10.0


class AlternativeFeatures(NamedTuple):
    """Compares a candidate with the words that it would replace."""

    acoustic_gain: float
    # In log10 probability of the words in isolation.
    unigram_gain: float
    added_word_count: float
    # The adjacent words that it replaces too, and the sum of log(1 - p) of their confidences.
    neighbor_count: float
    neighbor_log_error_probability: float
    edit_distance: float
    # The n-best score above the beam's width, or 0 for a candidate that is not in the list.
    n_best_score: float
    is_in_n_best: float
    intercept: float = 1.0


# `python -m benchmarks.fitting.suggestions` fits these.
WEIGHTS_WITH_TRANSDUCER = AlternativeFeatures(
    2.56, 0.91, -0.02, 0.52, 1.03, -0.44, 0.56, -0.3, -3.27
)
WEIGHTS_WITHOUT_TRANSDUCER = AlternativeFeatures(
    3.22, 0.95, -1.35, -0.19, 0.98, -1.57, 0.0, 0.0, -1.16
)


class ScoredCandidate(NamedTuple):
    # The segment's words that `wordforms` would replace.
    span: range
    wordforms: Candidate
    features: AlternativeFeatures


class Alternative(NamedTuple):
    span: range
    # With the case and punctuation that the words of `span` call for.
    text: str
    probability: float


def find_alternatives(
    words: Sequence[Word],
    index: int,
    source: EmissionSource,
    lexicon: Lexicon,
    vocabulary: Vocabulary,
) -> list[Alternative]:
    """Return replacements of `words[index]`, best first. Some cover automatic neighbors too."""
    candidates = list(score_candidates(words, index, source, lexicon, vocabulary))
    weights = WEIGHTS_WITH_TRANSDUCER if source.model.transducer else WEIGHTS_WITHOUT_TRANSDUCER
    alternatives = []
    for (span, wordforms, _), probability in select_candidates(candidates, weights):
        forms = list(map(vocabulary.get_written_form, wordforms))
        text = join_occurrences(format_replacement(words[span.start : span.stop], forms))
        alternatives.append(Alternative(span, text, probability))
    return alternatives


def select_candidates(
    candidates: Sequence[ScoredCandidate], weights: Sequence[float]
) -> list[tuple[ScoredCandidate, float]]:
    """Return the best candidates with their probabilities. Keeping the draft has the logit 0."""
    logits = np.array([np.dot(weights, candidate.features) for candidate in candidates])
    probabilities = np.exp(logits - np.logaddexp.reduce([0.0, *logits]))
    # A text is offered once, for its most probable span.
    selected: dict[Candidate, tuple[ScoredCandidate, float]] = {}
    for candidate, probability in sorted(
        zip(candidates, probabilities.tolist(), strict=True), key=lambda pair: -pair[1]
    ):
        if probability >= MIN_PROBABILITY:
            selected.setdefault(candidate.wordforms, (candidate, probability))
    return list(selected.values())[:MAX_ALTERNATIVE_COUNT]


def score_candidates(
    words: Sequence[Word],
    index: int,
    source: EmissionSource,
    lexicon: Lexicon,
    vocabulary: Vocabulary,
) -> Iterator[ScoredCandidate]:
    if not is_scorable(words[index]) or is_wildcard(words[index].occurrence):
        return
    n_best = decode_n_best(words[index], source, vocabulary.language_code)
    get_scorer = cache(lambda span: SpanScorer(words, span, source, lexicon))

    def compute_unigram_log_prob(wordforms: Sequence[str]) -> float:
        return sum(map(vocabulary.compute_log_prob, wordforms))

    for (span, wordforms), log_prob in _collect_candidates(
        words, index, n_best, vocabulary
    ).items():
        draft = [words[draft_index].wordform for draft_index in span]
        neighbors = [words[other] for other in span if other != index]
        features = AlternativeFeatures(
            acoustic_gain=math.asinh(get_scorer(span).compute_gain(wordforms) / GAIN_SCALE_NATS),
            unigram_gain=compute_unigram_log_prob(wordforms) - compute_unigram_log_prob(draft),
            added_word_count=len(wordforms) - len(draft),
            neighbor_count=len(neighbors),
            neighbor_log_error_probability=sum(
                math.log(max(1 - (word.confidence or 0), 0.01)) for word in neighbors
            ),
            edit_distance=Levenshtein.distance("".join(draft), "".join(wordforms)),
            n_best_score=max(log_prob + BEAM_WIDTH_NATS, 0.0),
            is_in_n_best=log_prob > -math.inf,
        )
        yield ScoredCandidate(span, wordforms, features)


def _collect_candidates(
    words: Sequence[Word], index: int, n_best: NBestList | None, vocabulary: Vocabulary
) -> dict[tuple[range, Candidate], float]:
    """Return each distinct candidate's log-probability in `n_best`, or -inf if it is not there."""
    word_span = range(index, index + 1)
    spans = [word_span] + [
        range(start, stop)
        for start, stop in ((index - 1, index + 1), (index, index + 2), (index - 1, index + 2))
        if start >= 0 and stop <= len(words) and is_replaceable(words[start:stop])
    ]
    queries = [
        (span, "".join(words[other].wordform for other in span)) for span in spans if len(span) < 3
    ]
    proposals = []
    if n_best and n_best.log_probs:
        decoded_span = [
            span
            for span in spans
            if all(
                other == index
                or n_best.start <= (words[other].start + words[other].end) / 2 < n_best.end
                for other in span
            )
        ][-1]
        for span in {word_span, decoded_span}:
            proposals += [(span, *item) for item in n_best.log_probs.items()]
        queries.append((decoded_span, "".join(next(iter(n_best.log_probs)))))
    queries = list(dict.fromkeys(queries))
    candidate_lists = vocabulary.find_candidates([query for _, query in queries])
    for (span, _), candidates in zip(queries, candidate_lists, strict=True):
        proposals += [(span, candidate, -math.inf) for candidate in candidates]
    log_probs: dict[tuple[range, Candidate], float] = {}
    for span, candidate, log_prob in proposals:
        key = _trim_unchanged_words(words, span, candidate)
        if index in key[0] and key[1]:
            log_probs[key] = max(log_probs.get(key, -math.inf), log_prob)
    return log_probs


def _trim_unchanged_words(
    words: Sequence[Word], span: range, wordforms: Candidate
) -> tuple[range, Candidate]:
    while span and wordforms and words[span[0]].wordform == wordforms[0]:
        span, wordforms = span[1:], wordforms[1:]
    while span and wordforms and words[span[-1]].wordform == wordforms[-1]:
        span, wordforms = span[:-1], wordforms[:-1]
    return span, wordforms
