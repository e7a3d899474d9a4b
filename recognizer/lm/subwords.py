"""Subword units that pair letters with phones, from which the decoder spells unknown words.

Expectation-maximization aligns each letter with its phones, and byte-pair encoding then merges
frequent pairs of adjacent units.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from lexicon.ipa import Phones

# Letters, and their phones.
Subword = tuple[str, Phones]
# In a word's alignment lattice: the numbers of letters and of phones consumed.
LatticeNode = tuple[int, int]

EM_ITERATION_COUNT = 4
MIN_ARC_PROBABILITY = 1e-9
MAX_MERGE_COUNT = 300
# A rarer pair describes a few words, not the language.
MIN_PAIR_COUNT = 4


def segment_into_subwords(pronunciations: Mapping[str, Phones]) -> dict[str, list[Subword]]:
    """Return each word's subwords. A word whose letters and phones do not align is omitted."""
    probabilities: Mapping[Subword, float] = {}
    for _ in range(EM_ITERATION_COUNT):
        counts: defaultdict[Subword, float] = defaultdict(float)
        for word, phones in pronunciations.items():
            for subword, posterior in _iter_arc_posteriors(word, phones, probabilities):
                counts[subword] += posterior
        total_count = sum(counts.values())
        probabilities = {subword: count / total_count for subword, count in counts.items()}
    segmentations = {
        word: _attach_silent_letters(subwords)
        for word, phones in pronunciations.items()
        if (subwords := _find_best_alignment(word, phones, probabilities))
    }
    _merge_frequent_pairs(segmentations)
    return segmentations


def _iter_arcs(
    word: str, phones: Phones, probabilities: Mapping[Subword, float]
) -> Iterator[tuple[LatticeNode, LatticeNode, Subword, float]]:
    """Yield (source, target, subword, probability) for each assignment of phones to one letter.

    Empty `probabilities` favor one phone per letter.
    """
    max_phone_count = math.ceil(len(phones) / len(word)) + 1
    for letter_index, letter in enumerate(word):
        for phone_index in range(min(letter_index * max_phone_count, len(phones)) + 1):
            for phone_count in range(min(max_phone_count, len(phones) - phone_index) + 1):
                subword = letter, phones[phone_index : phone_index + phone_count]
                if probabilities:
                    probability = probabilities.get(subword, 0.0)
                else:
                    probability = 0.1 ** abs(phone_count - 1)
                if probability > MIN_ARC_PROBABILITY:
                    target = letter_index + 1, phone_index + phone_count
                    yield (letter_index, phone_index), target, subword, probability


def _iter_arc_posteriors(
    word: str, phones: Phones, probabilities: Mapping[Subword, float]
) -> Iterator[tuple[Subword, float]]:
    """Yield each arc's subword and posterior probability, by the forward-backward algorithm."""
    arcs, final_node = list(_iter_arcs(word, phones, probabilities)), (len(word), len(phones))
    forward, backward = defaultdict(float, {(0, 0): 1.0}), defaultdict(float, {final_node: 1.0})
    for source, target, _, probability in arcs:
        forward[target] += forward[source] * probability
    if not forward[final_node]:
        return
    for source, target, subword, probability in reversed(arcs):
        backward[source] += probability * backward[target]
        yield subword, forward[source] * probability * backward[target] / forward[final_node]


def _find_best_alignment(
    word: str, phones: Phones, probabilities: Mapping[Subword, float]
) -> list[Subword]:
    """Return one subword per letter, or an empty list if there is no alignment."""
    best_paths: dict[LatticeNode, tuple[float, list[Subword]]] = {(0, 0): (1.0, [])}
    for source, target, subword, probability in _iter_arcs(word, phones, probabilities):
        if source in best_paths:
            path_probability, subwords = best_paths[source]
            if path_probability * probability > best_paths.get(target, (0.0,))[0]:
                best_paths[target] = path_probability * probability, [*subwords, subword]
    return best_paths.get((len(word), len(phones)), (0.0, []))[1]


def _concatenate_subwords(left: Subword, right: Subword) -> Subword:
    return left[0] + right[0], left[1] + right[1]


def _attach_silent_letters(subwords: list[Subword]) -> list[Subword]:
    """Merge each subword that has no phones into an adjacent one."""
    merged = subwords[:1]
    for subword in subwords[1:]:
        if subword[1] and merged[-1][1]:
            merged.append(subword)
        else:
            merged[-1] = _concatenate_subwords(merged[-1], subword)
    return merged


def _merge_frequent_pairs(segmentations: dict[str, list[Subword]]) -> None:
    """Repeatedly merge the most frequent pair of adjacent subwords, in place."""
    words_by_pair: defaultdict[tuple[Subword, Subword], set[str]] = defaultdict(set)
    pair_counts: Counter[tuple[Subword, Subword]] = Counter()

    def update_counts(word: str, increment: int) -> None:
        for pair in pairwise(segmentations[word]):
            pair_counts[pair] += increment
            words_by_pair[pair].add(word)

    for word in segmentations:
        update_counts(word, +1)
    for _ in range(MAX_MERGE_COUNT if pair_counts else 0):
        best_pair = max(pair_counts, key=pair_counts.__getitem__)
        if pair_counts[best_pair] < MIN_PAIR_COUNT:
            break
        for word in sorted(words_by_pair.pop(best_pair)):
            update_counts(word, -1)
            merged = segmentations[word][:1]
            for subword in segmentations[word][1:]:
                if (merged[-1], subword) == best_pair:
                    merged[-1] = _concatenate_subwords(*best_pair)
                else:
                    merged.append(subword)
            segmentations[word] = merged
            update_counts(word, +1)
