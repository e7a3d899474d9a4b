"""Mining of candidate equivalences from frequent substitutions, for a user to approve."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from scoring.alignment.align import DEFAULT_CONVENTIONS
from scoring.analysis.breakdowns import ERROR_STEPS, find_proper_nouns
from scoring.counts import SUBSTITUTED, Alignment
from scoring.normalization.normalizer import DIGIT, Normalizer
from scoring.normalization.romanization import romanize
from scoring.profiles import Profile
from scoring.scorer import LineResult

MIN_OCCURRENCE_COUNT = 2
MIN_SIMILARITY = 0.7
MIN_CROSS_SCRIPT_SIMILARITY = 0.5
MAX_COMPOUND_PARTS = 3
# If a profile lists no function words, the most frequent words and all short ones are excluded.
FREQUENT_WORD_COUNT = 50
MIN_WORD_LENGTH = 4
DOUBLED_LETTER = regex.compile(r"(\w)\u094d?\1+")
SPELLING, SPACING, SCRIPT = "spelling", "spacing", "script"


class EquivalenceProposal(NamedTuple):
    reference: str
    hypothesis: str
    # The number of substitutions, in either direction.
    times: int
    kind: str
    # Two spellings of a name may refer to different people.
    proper_noun: bool


def propose_equivalences(
    results: Sequence[LineResult], profile: Profile
) -> list[EquivalenceProposal]:
    """Return proposals, most frequent first. `results` must have been scored under `profile`."""
    pair_counts = Counter(pair for result in results for pair in _iter_candidates(result.alignment))
    proper_nouns = find_proper_nouns(result.line.text for result in results)
    excluded_words = _find_excluded_words(results, profile, pair_counts)
    proposals = []
    for (reference, hypothesis), count in pair_counts.most_common():
        reverse_count = pair_counts[hypothesis, reference]
        # Propose each pair once, in its more frequent direction.
        if (reverse_count, hypothesis) > (count, reference):
            continue
        count += reverse_count
        if count < MIN_OCCURRENCE_COUNT or {reference, hypothesis} & excluded_words:
            continue
        if kind := _classify_pair(reference, hypothesis):
            is_proper_noun = not proper_nouns.isdisjoint(f"{reference} {hypothesis}".split())
            proposals.append(
                EquivalenceProposal(reference, hypothesis, count, kind, is_proper_noun)
            )
    return sorted(proposals, key=lambda proposal: -proposal.times)


def _find_excluded_words(
    results: Sequence[LineResult], profile: Profile, pairs: Iterable[tuple[str, str]]
) -> set[str]:
    normalize = Normalizer(profile, DEFAULT_CONVENTIONS)
    if function_words := {word for phrase in profile.function_words for word in normalize(phrase)}:
        return function_words
    word_counts = Counter(word for result in results for word in result.alignment.reference)
    min_count = max(10, word_counts.total() // 500)
    frequent_words = {
        word for word, count in word_counts.most_common(FREQUENT_WORD_COUNT) if count >= min_count
    }
    return frequent_words | {word for pair in pairs for word in pair if len(word) < MIN_WORD_LENGTH}


def _iter_candidates(alignment: Alignment) -> Iterator[tuple[str, str]]:
    """Yield each substitution, or a whole run of errors if it differs only in spacing."""
    for is_error, group in groupby(alignment.iter_columns(), lambda item: item.step in ERROR_STEPS):
        columns = list(group) if is_error else []
        reference = [column.reference for column in columns if column.reference]
        hypothesis = [column.hypothesis for column in columns if column.hypothesis]
        if 0 < len(columns) <= MAX_COMPOUND_PARTS and "".join(reference) == "".join(hypothesis):
            yield " ".join(reference), " ".join(hypothesis)
        else:
            yield from (column[1:] for column in columns if column.step == SUBSTITUTED)


def _classify_pair(reference: str, hypothesis: str) -> str:
    """Return SPELLING, SPACING or SCRIPT, or "" if the two are not plausibly the same word."""
    if DIGIT.search(reference + hypothesis) or re.search(r"[\[<(]", reference + hypothesis):
        return ""
    if reference.replace(" ", "") == hypothesis.replace(" ", ""):
        return SPACING
    original, romanized = (reference, hypothesis), (romanize(reference), romanize(hypothesis))
    # A doubled letter is contrastive: Hindi pata and patta, Finnish tuli and tuuli.
    for left, right in original, romanized:
        if left != right and DOUBLED_LETTER.sub(r"\1", left) == DOUBLED_LETTER.sub(r"\1", right):
            return ""
    if (romanized[0] == reference) != (romanized[1] == hypothesis):
        similarity = Levenshtein.normalized_similarity(*romanized)
        return SCRIPT if similarity >= MIN_CROSS_SCRIPT_SIMILARITY else ""
    return SPELLING if Levenshtein.normalized_similarity(*original) >= MIN_SIMILARITY else ""
