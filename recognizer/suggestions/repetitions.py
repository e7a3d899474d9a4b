"""The other occurrences, in a draft, of a name that a user has corrected once."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from aligner.acoustic.cache import CachedEmissions
from lexicon.dictionary import Lexicon
from lexicon.ipa import Phones
from lexicon.verbalization import is_written_out
from lexicon.vocabulary import load_lemma_dictionary
from recognizer.rescoring.formatting import format_replacement
from recognizer.suggestions.spans import SpanScorer, get_context_times, is_replaceable
from recognizer.suggestions.vocabulary import get_zipf_frequency, starts_sentence
from scoring.diff import compute_hunks
from timedtext.records import Word
from timedtext.tokenizer import join_occurrences, strip_punctuation, to_wordform, tokenize

# A word without a capital counts as a name below this frequency, which is 10 per million words.
MAX_NAME_ZIPF_FREQUENCY = 4.0
MIN_NAME_PHONE_COUNT = 3
# Of a name, and of the draft words that it replaces.
MAX_SPAN_WORD_COUNT = 3
MAX_NAME_COUNT = 5
# The edit distance of a span's phones from the name's, as a fraction of the longer sequence.
MAX_PHONE_DISTANCE = 0.5
# For each name, only this many nearest spans are scored.
MAX_SCORED_SPAN_COUNT = 300
MAX_REPETITION_COUNT = 50
# A rare word without a capital is less likely to recur than a proper name.
MIN_PROBABILITY, MIN_LOWERCASE_PROBABILITY = 0.5, 0.7
GAIN_SCALE_NATS = 5.0


class Name(NamedTuple):
    # The words as written, without punctuation.
    forms: tuple[str, ...]
    # The wordforms that the user replaced with it. Empty if they are not known.
    wrong_wordforms: tuple[str, ...] = ()


class RepetitionFeatures(NamedTuple):
    """Compares a span of draft words with a name."""

    phone_distance: float
    is_same_error: float
    log_phone_count: float
    # Of the span's least confident word, and of its rarest word.
    confidence: float
    zipf_frequency: float
    # 0 if the span's emissions are not cached.
    acoustic_gain: float
    intercept: float = 1.0


# `python -m benchmarks.fitting.suggestions` fits these.
WEIGHTS_WITH_EMISSIONS = RepetitionFeatures(-5.93, 2.0, 0.71, -1.13, -0.21, 0.9, 1.78)
WEIGHTS_WITHOUT_EMISSIONS = RepetitionFeatures(-9.72, 2.0, -0.19, -1.76, -0.3, 0.0, 4.19)


class Repetition(NamedTuple):
    sentence_index: int
    span: range
    name: Name
    # The name, with the case and punctuation that the words of `span` call for.
    text: str
    features: RepetitionFeatures
    has_emissions: bool

    @property
    def probability(self) -> float:
        weights = WEIGHTS_WITH_EMISSIONS if self.has_emissions else WEIGHTS_WITHOUT_EMISSIONS
        return 1 / (1 + math.exp(-float(np.dot(weights, self.features))))


def extract_names(
    old_text: str, words: Sequence[Word], span: range, lexicon: Lexicon
) -> list[Name]:
    """Return the names that an edit introduced when it replaced `old_text` with `words[span]`."""
    old_forms = list(map(strip_punctuation, tokenize(old_text)))
    new_forms = [strip_punctuation(words[index].occurrence) for index in span]
    names = []
    for hunk in compute_hunks(old_forms, new_forms):
        forms = tuple(new_forms[index] for index in hunk.new)
        wrong_wordforms = tuple(to_wordform(old_forms[index]) for index in hunk.old)
        name_forms = [
            form
            for index in hunk.new
            if (form := _get_name_form(words, span[index], wrong_wordforms, lexicon))
        ]
        if name_forms and len(forms) <= MAX_SPAN_WORD_COUNT and len(name_forms) == len(forms):
            names.append(Name(tuple(name_forms), wrong_wordforms))
        if len(forms) > 1:
            names += [Name((form,)) for form in name_forms]
    return list(dict.fromkeys(names))[:MAX_NAME_COUNT]


def _get_name_form(
    words: Sequence[Word], index: int, wrong_wordforms: Sequence[str], lexicon: Lexicon
) -> str:
    """Return `words[index]` as it is written inside a sentence, or "" if it is not a name."""
    form, wordform = strip_punctuation(words[index].occurrence), words[index].wordform
    code = lexicon.language.code
    variants = lexicon.get_phone_variants(form)
    if not is_written_out(wordform) or not variants or len(variants[0]) < MIN_NAME_PHONE_COUNT:
        return ""
    is_rare = get_zipf_frequency(wordform, code) < MAX_NAME_ZIPF_FREQUENCY
    if not starts_sentence(words, index):
        return form if form != wordform or (is_rare and wordform not in wrong_wordforms) else ""
    # The capital of a sentence's first word says nothing about its other occurrences.
    if not is_rare or wordform in wrong_wordforms:
        return ""
    return wordform if wordform in load_lemma_dictionary(code) else form


def find_repetitions(
    names: Sequence[Name],
    sentences: Sequence[Sequence[Word]],
    source: CachedEmissions | None,
    lexicon: Lexicon,
) -> list[Repetition]:
    """Return the automatic words where one of `names` was probably said, in the order of the text.

    Emissions that are not cached are not computed.
    """
    return select_repetitions(list(score_spans(names, sentences, source, lexicon)))


def select_repetitions(candidates: Sequence[Repetition]) -> list[Repetition]:
    """Return the most probable `candidates` that do not overlap, in the order of the text."""
    selected: list[Repetition] = []
    selected_words: set[tuple[int, int]] = set()
    # A full name is preferred to its parts.
    for candidate in sorted(
        candidates, key=lambda item: (-len(item.name.forms), -item.probability)
    ):
        keys = {(candidate.sentence_index, index) for index in candidate.span}
        is_lowercase = all(map(str.islower, candidate.name.forms))
        min_probability = MIN_LOWERCASE_PROBABILITY if is_lowercase else MIN_PROBABILITY
        if candidate.probability >= min_probability and selected_words.isdisjoint(keys):
            selected.append(candidate)
            selected_words |= keys
    return sorted(
        selected[:MAX_REPETITION_COUNT], key=lambda item: (item.sentence_index, item.span.start)
    )


def score_spans(
    names: Sequence[Name],
    sentences: Sequence[Sequence[Word]],
    source: CachedEmissions | None,
    lexicon: Lexicon,
) -> Iterator[Repetition]:
    """Yield the spans that sound like each name, or have the text that it replaced."""

    @cache
    def get_phones(form: str) -> Phones:
        return next(iter(lexicon.get_phone_variants(form)), ())

    spans = list(_iter_spans(sentences, get_phones))
    for name in names:
        name_phones = tuple(chain.from_iterable(map(get_phones, name.forms)))
        matches = []
        for sentence_index, span, forms, wordforms, phones in spans:
            distance = Levenshtein.normalized_distance(name_phones, phones)
            is_same_error = wordforms == name.wrong_wordforms
            if (is_same_error or distance <= MAX_PHONE_DISTANCE) and _is_change(name, forms):
                matches.append((not is_same_error, distance, sentence_index, span))
        nearest = heapq.nsmallest(MAX_SCORED_SPAN_COUNT, matches, key=lambda match: match[:2])
        for is_other_error, distance, sentence_index, span in nearest:
            words = sentences[sentence_index]
            span_words = words[span.start : span.stop]
            gain = None
            if source and not source.has_missing_blocks(*get_context_times(words, span)):
                gain = SpanScorer(words, span, source, lexicon).compute_gain(name.forms)
            features = RepetitionFeatures(
                phone_distance=distance,
                is_same_error=not is_other_error,
                log_phone_count=math.log(len(name_phones)),
                confidence=min(word.confidence or 0 for word in span_words),
                zipf_frequency=min(
                    get_zipf_frequency(word.wordform, lexicon.language.code) for word in span_words
                ),
                acoustic_gain=math.asinh((gain or 0) / GAIN_SCALE_NATS),
            )
            inherits_capital = starts_sentence(words, span.start)
            text = join_occurrences(format_replacement(span_words, name.forms, inherits_capital))
            yield Repetition(sentence_index, span, name, text, features, gain is not None)


class _Span(NamedTuple):
    sentence_index: int
    indices: range
    forms: tuple[str, ...]
    wordforms: tuple[str, ...]
    phones: Phones


def _iter_spans(
    sentences: Sequence[Sequence[Word]], get_phones: Callable[[str], Phones]
) -> Iterator[_Span]:
    for sentence_index, words in enumerate(sentences):
        forms = tuple(strip_punctuation(word.occurrence) for word in words)
        wordforms = tuple(word.wordform for word in words)
        for start in range(len(words)):
            phones: Phones = ()
            for stop in range(start + 1, min(start + MAX_SPAN_WORD_COUNT, len(words)) + 1):
                if not is_replaceable(words[start:stop]):
                    break
                phones += get_phones(forms[stop - 1])
                yield _Span(
                    sentence_index,
                    range(start, stop),
                    forms[start:stop],
                    wordforms[start:stop],
                    phones,
                )


def _is_change(name: Name, forms: Sequence[str]) -> bool:
    """Return False if `forms` contain the name already, so that it would only delete words."""
    text = f" {' '.join(forms)} "
    name_text = " ".join(name.forms)
    return not any(f" {form} " in text for form in (name_text, name_text.capitalize()))
