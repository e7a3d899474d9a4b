"""The classifier's features from the transducer, for each word and each gap.

`aligner.verification.features` defines "interleaved".
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from aligner.alignment.forced import ForcedAlignment
from aligner.array_types import BoolArray, Float32Array
from aligner.transducer.comparison import ComparedHunk, HypothesisComparison, TextWord
from aligner.transducer.network import load_transducer
from aligner.transducer.output import TransducerOutput
from aligner.transducer.scoring import extract_letters
from aligner.types import Passage
from timedtext.records import Word

# Of the hunk that contains a word, or of the hypothesis's words in a gap.
HUNK_FEATURES = (
    "is_mismatch",
    "deficit",
    "letter_distance",
    # How many more letters and words the hypothesis has than the text.
    "letter_surplus",
    "word_surplus",
    "text_word_count",
    # The negative log-probability of the hypothesis's least probable token.
    "hypothesis_cost",
)
# The column order. classifier.json depends on it.
TRANSDUCER_FEATURE_NAMES = (
    *HUNK_FEATURES,
    # The maximum over the adjacent gaps of a word, or over the adjacent words of a gap.
    *(f"max_adjacent_{name}" for name in HUNK_FEATURES),
    # The fraction of the passage's other words that differ from the hypothesis.
    "other_mismatch_fraction",
)
# The prior for that fraction, and its weight in words.
PRIOR_MISMATCH_FRACTION, PRIOR_WORD_COUNT = 0.15, 4


class TransducerFeatures(NamedTuple):
    # Interleaved, with shape (2 * word_count + 1, len(TRANSDUCER_FEATURE_NAMES)).
    rows: Float32Array
    # Interleaved. False where the transducer's opinion must be ignored.
    is_available: BoolArray


def extract_transducer_features(
    model_name: str,
    output: TransducerOutput,
    alignment: ForcedAlignment,
    passage: Passage,
    timed_words: tuple[Sequence[Word], Sequence[Word], Sequence[Word]],
) -> TransducerFeatures:
    """`timed_words` are the passage's words and its two lists of neighbors, with refined times."""
    words, before, after = timed_words
    text = [
        *(TextWord(word, None) for word in before),
        *_iter_text_words(alignment, passage, words),
        *(TextWord(word, None) for word in after),
    ]
    fillers = {extract_letters(filler.spoken) for filler in passage.fillers}
    comparison = HypothesisComparison(load_transducer(model_name), output, fillers)
    local_rows = np.zeros((2 * len(words) + 1, len(HUNK_FEATURES)), np.float32)
    is_available = np.ones(len(local_rows), np.bool_)
    for hunk in comparison.iter_hunks(text, *_get_claimed_span(passage, words)):
        if indices := [2 * item.index + 1 for item in hunk.text if item.index is not None]:
            affected = slice(indices[0] - 1, indices[-1] + 2)
        else:
            middle = hunk.hypothesis[0].start + hunk.hypothesis[-1].end
            indices = [2 * sum(word.start + word.end < middle for word in words)]
            affected = slice(indices[0], indices[0] + 1)
        if hunk.deficit is None:
            is_available[affected] = False
        else:
            local_rows[indices] = _compute_hunk_features(hunk, hunk.deficit)
    return TransducerFeatures(_add_context_features(local_rows), is_available)


def _iter_text_words(
    alignment: ForcedAlignment, passage: Passage, words: Sequence[Word]
) -> Iterator[TextWord]:
    """Yield the words other than fillers. The transducer knows spelling, and omits repetitions."""
    wordforms = [word.wordform for word in (*(t.word for t in passage.before[-1:]), *words)]
    wordforms += [token.word.wordform for token in passage.after[:1]]
    offset = len(passage.before[-1:])
    for index, (word, token) in enumerate(zip(words, alignment.words, strict=True)):
        if not passage.is_filler(word):
            pronunciation = token.pronunciation
            adjacent = wordforms[max(index + offset - 1, 0) : index + offset + 2]
            is_scorable = (
                pronunciation is not None
                and pronunciation.follows_spelling
                and adjacent.count(word.wordform) == 1
            )
            yield TextWord(word, index, is_scorable)


def _get_claimed_span(passage: Passage, words: Sequence[Word]) -> tuple[float, float]:
    """Return the seconds in which the text must account for every word of the hypothesis."""
    if not words:
        return passage.start, passage.end
    if passage.is_partial:
        return words[0].start, words[-1].end
    return min(passage.start, words[0].start), max(passage.end, words[-1].end)


def _compute_hunk_features(hunk: ComparedHunk, deficit: float) -> list[float]:
    """Return the values of HUNK_FEATURES."""
    text_letters, hypothesis_letters = hunk.text_letters, hunk.hypothesis_letters
    hypothesis_cost = max((-word.log_prob for word in hunk.hypothesis), default=0.0)
    if text_letters == hypothesis_letters:
        return [0, 0, 0, 0, 0, 0, hypothesis_cost]
    return [
        1,
        deficit,
        Levenshtein.distance(text_letters, hypothesis_letters),
        len(hypothesis_letters) - len(text_letters),
        len(hunk.hypothesis) - len(hunk.text),
        len(hunk.text),
        hypothesis_cost,
    ]


def _add_context_features(local_rows: Float32Array) -> Float32Array:
    padded = np.pad(local_rows, ((1, 1), (0, 0)))
    is_mismatch = local_rows[:, HUNK_FEATURES.index("is_mismatch")]
    own_count = local_rows[:, HUNK_FEATURES.index("text_word_count")]
    other_count = (is_mismatch[1::2].sum() - own_count).clip(min=0)
    fractions = (other_count + PRIOR_MISMATCH_FRACTION * PRIOR_WORD_COUNT) / (
        len(local_rows) // 2 - own_count + PRIOR_WORD_COUNT
    )
    rows = np.column_stack([local_rows, np.maximum(padded[:-2], padded[2:]), fractions])
    return rows.astype(np.float32)
