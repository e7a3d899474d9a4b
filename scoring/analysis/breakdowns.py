"""Error counts grouped by speaker, recording, tag, attribute or word type."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from scoring.alignment.align import unwrap_optional
from scoring.counts import DELETED, INSERTED, SUBSTITUTED, AlignmentColumn, Counts, sum_counts
from scoring.exceptions import ScoringError
from scoring.normalization.normalizer import DIGIT
from scoring.scorer import LineResult
from scoring.types import SourceLine
from timedtext.tokenizer import to_wordform

WORD_TYPE = "word-type"
WORD_TYPES = NUMBERS, NAMES, OUT_OF_VOCABULARY, OTHER = (
    "numbers",
    "names",
    "out of dictionary",
    "other",
)
ERROR_STEPS = (SUBSTITUTED, DELETED, INSERTED)
VOCABULARY_CACHE_SIZE = 100_000
MID_SENTENCE_WORD = re.compile(r"(?<=[^\W_]|,) +([^\W\d_][\w'’]+)")

# Returns whether a wordform is in the vocabulary.
VocabularyPredicate = Callable[[str], bool]


@cache
def load_vocabulary_predicate(code: str) -> VocabularyPredicate | None:
    """Return the membership test of the language's word list, or None if it has none."""
    # The lexicon is slow to import, and only this breakdown needs it.
    from lexicon import languages
    from lexicon.exceptions import LexiconError
    from lexicon.vocabulary import is_known, sample_words

    try:
        language = languages.load(code)
    except LexiconError:
        return None
    if not any(is_known(word, language) for word in sample_words(language, 20)):
        return None
    return lru_cache(VOCABULARY_CACHE_SIZE)(lambda wordform: is_known(wordform, language))


def list_breakdown_columns(lines: Sequence[SourceLine]) -> list[str]:
    """Return the columns that `compute_breakdown` accepts for these lines."""
    field_by_column = {"speaker": "speaker", "recording": "recording", "tag": "tags"}
    columns = [
        column
        for column, field in field_by_column.items()
        if any(getattr(line, field) for line in lines)
    ]
    attributes = {name for line in lines for name in line.attributes} - {"audio", "duration"}
    return list(dict.fromkeys([*columns, *sorted(attributes), WORD_TYPE]))


def _get_column_values(line: SourceLine, column: str) -> Sequence[str]:
    if column == "tag":
        return list(dict.fromkeys(line.tags)) or [""]
    if column in ("speaker", "recording"):
        return [getattr(line, column)]
    return [unicodedata.normalize("NFC", line.attributes.get(column, ""))]


def compute_breakdown(
    results: Sequence[LineResult], column: str, is_in_vocabulary: VocabularyPredicate | None = None
) -> dict[str, Counts]:
    """Return the word counts for each value of `column`."""
    columns = list_breakdown_columns([result.line for result in results])
    if column not in columns:
        raise ScoringError(
            "The reference has no “%(column)s”. It has %(columns)s.",
            column=column,
            columns=", ".join(columns),
        )
    if column == WORD_TYPE:
        return _count_by_word_type(results, is_in_vocabulary)
    counts_by_value = defaultdict(list)
    for result in results:
        for value in _get_column_values(result.line, column):
            counts_by_value[value].append(result.words)
    return {value: sum_counts(counts_by_value[value]) for value in sorted(counts_by_value)}


def find_proper_nouns(texts: Iterable[str]) -> set[str]:
    """Return the wordforms that are capitalized in most of their mid-sentence occurrences."""
    votes: Counter[str] = Counter()
    for text in texts:
        for word in () if text.isupper() else MID_SENTENCE_WORD.findall(text):
            votes[word.lower()] += 1 if word[0].isupper() and word[1] not in "'’" else -1
    return {to_wordform(word) for word, margin in votes.items() if margin > 0}


def _count_by_word_type(
    results: Sequence[LineResult], is_in_vocabulary: VocabularyPredicate | None
) -> dict[str, Counts]:
    """Classify each step by its reference word, and an insertion by the inserted word."""
    proper_nouns = find_proper_nouns(result.line.text for result in results)
    steps_by_type: dict[str, list[str]] = {word_type: [] for word_type in WORD_TYPES}
    for line, alignment, _, _ in results:
        numeral_words = {
            word for _, form in line.spoken for word in re.findall(r"\w+", form.lower())
        }
        for step, reference, hypothesis in alignment.iter_columns():
            word = unwrap_optional(reference or hypothesis).lower()
            if word in numeral_words or DIGIT.search(word):
                word_type = NUMBERS
            elif word in proper_nouns:
                word_type = NAMES
            elif is_in_vocabulary and not is_in_vocabulary(word):
                word_type = OUT_OF_VOCABULARY
            else:
                word_type = OTHER
            steps_by_type[word_type].append(step)
    return {
        word_type: Counts.from_steps("".join(steps))
        for word_type, steps in steps_by_type.items()
        if steps
    }


def has_digits(result: LineResult) -> bool:
    return bool(DIGIT.search(result.line.text + "".join(result.alignment.hypothesis)))


def count_confusions(results: Iterable[LineResult]) -> Counter[AlignmentColumn]:
    return Counter(
        column
        for result in results
        if result.words.errors
        for column in result.alignment.iter_columns()
        if column.step in ERROR_STEPS
    )
