"""Runs of a segment's words that a suggestion may replace, and the acoustic score of doing so."""

import math
from collections.abc import Sequence
from itertools import pairwise

from aligner.acoustic.emissions import EmissionSource
from aligner.alignment.costs import compute_frame_costs
from aligner.frames import round_to_frame
from lexicon.dictionary import Lexicon
from recognizer.rescoring.acoustics import build_word_slots, compute_alignment_cost
from timedtext.records import Word
from timedtext.tokenizer import is_wildcard, split_punctuation

# An adjacent word is aligned with a span if it is at most this far away.
MAX_CONTEXT_PAUSE_SECONDS = 0.6
# Allows for imprecise word times.
PADDING_SECONDS = 0.1
# Longer words have wrong times, and would be slow to score.
MAX_WORD_SECONDS = 4.0
# Bounds the gain when one of the two texts has no path.
MAX_GAIN_NATS = 100.0


def is_replaceable(words: Sequence[Word]) -> bool:
    """Return whether `words` are automatic and adjacent, with no punctuation between them."""
    return all(
        not word.manual and not is_wildcard(word.occurrence) and is_scorable(word) for word in words
    ) and all(
        right.start - left.end <= MAX_CONTEXT_PAUSE_SECONDS
        and not split_punctuation(left.occurrence)[2].strip()
        and not split_punctuation(right.occurrence)[0]
        for left, right in pairwise(words)
    )


def is_scorable(word: Word) -> bool:
    return word.end - word.start <= MAX_WORD_SECONDS


def get_context_span(words: Sequence[Word], span: range) -> range:
    """Return `span` with each adjacent word that is near it."""

    def is_context(index: int, left_index: int) -> bool:
        return (
            0 <= index < len(words)
            and is_scorable(words[index])
            and words[left_index + 1].start - words[left_index].end <= MAX_CONTEXT_PAUSE_SECONDS
        )

    has_left, has_right = is_context(span[0] - 1, span[0] - 1), is_context(span.stop, span[-1])
    return range(span.start - has_left, span.stop + has_right)


def get_context_times(words: Sequence[Word], span: range) -> tuple[float, float]:
    """Return the start and end, in seconds, of the emissions that `SpanScorer` reads."""
    context = get_context_span(words, span)
    return words[context[0]].start - PADDING_SECONDS, words[context[-1]].end + PADDING_SECONDS


class SpanScorer:
    """Scores replacements of `words[span]` on the CTC emissions."""

    def __init__(
        self, words: Sequence[Word], span: range, source: EmissionSource, lexicon: Lexicon
    ) -> None:
        self._lexicon, self._inventory = lexicon, source.model.inventory
        emissions = source.get_emissions(*map(round_to_frame, get_context_times(words, span)))
        self._costs = compute_frame_costs(emissions.ctc_log_probs).matrix
        context = get_context_span(words, span)
        occurrences = [words[index].occurrence for index in context]
        slots = build_word_slots(occurrences, lexicon, self._inventory)
        self._left_slots = slots[: span.start - context.start]
        self._right_slots = slots[span.stop - context.start :]
        self._draft_cost = compute_alignment_cost(self._costs, slots)

    def compute_gain(self, forms: Sequence[str]) -> float:
        """Return the log-likelihood of `forms` minus that of the span's words, in nats."""
        slots = build_word_slots(forms, self._lexicon, self._inventory)
        cost = compute_alignment_cost(self._costs, [*self._left_slots, *slots, *self._right_slots])
        if cost == math.inf:
            return -MAX_GAIN_NATS
        return min(max(self._draft_cost - cost, -MAX_GAIN_NATS), MAX_GAIN_NATS)
