"""Verdicts on short edits: the corrections from a draft to the reference, and incorrect edits."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from aligner.acoustic.cache import CachedEmissions
from aligner.tokenization import build_tokens
from aligner.transcript import NEIGHBOR_COUNT
from aligner.types import Passage, Verdict, VerificationResult
from aligner.verification.verifier import verify_passage
from benchmarks.aligner.verdicts import measure_failure_rates
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import load_fillers, load_lexicon, match_words
from benchmarks.harness.proportions import measure_proportion
from scoring.diff import compute_hunks
from timedtext.records import Origin, Word

MAX_EDIT_WORD_COUNT = 4
CONFIRMATION_WORD_COUNT = 3
EXTRA_CONFIRMATION_COUNT = 3
# The normalized Levenshtein distance above which a wordform is an incorrect substitute.
MIN_DISSIMILAR_DISTANCE = 0.6


class VerifiedEdit(NamedTuple):
    passage: Passage
    result: VerificationResult


def verify_edit(
    emissions: CachedEmissions, words: Sequence[Word], indexes: range, occurrences: Sequence[str]
) -> VerifiedEdit:
    """Verify the replacement of `words` at `indexes` by `occurrences`. An empty range inserts."""
    before = words[: indexes.start][-NEIGHBOR_COUNT:]
    after = words[indexes.stop : indexes.stop + NEIGHBOR_COUNT]
    if indexes:
        start, end = words[indexes.start].start, words[indexes.stop - 1].end
    else:
        start, end = before[-1].end if before else 0, after[0].start if after else before[-1].end
    new_words = [Word(text, start, end, origin=Origin.TYPED, timed=False) for text in occurrences]
    tokens = build_tokens([*before, *new_words, *after], load_lexicon("cs"))
    start_index, end_index = len(before), len(before) + len(new_words)
    passage = Passage(
        start,
        end,
        tokens[start_index:end_index],
        before=tokens[:start_index],
        after=tokens[end_index:],
        fillers=load_fillers("cs"),
        is_partial=not indexes,
        allow_extension=True,
    )
    return VerifiedEdit(passage, verify_passage(emissions, passage))


def submit_edit(
    emissions: CachedEmissions, words: list[Word], indexes: range, occurrences: Sequence[str]
) -> VerifiedEdit:
    """Verify an edit, and apply it to `words` in place unless it is rejected."""
    edit = verify_edit(emissions, words, indexes, occurrences)
    result = edit.result
    if result.verdict is not Verdict.REJECTED:
        replaced = slice(indexes.start - len(result.before), indexes.stop + len(result.after))
        words[replaced] = result.before + result.words + result.after
    return edit


def replay_corrections(
    emissions: CachedEmissions, words: list[Word], reference: Sequence[Word]
) -> Iterator[VerifiedEdit]:
    """Correct `words` in place toward `reference`, from first to last."""
    index_offset = 0
    for draft_range, reference_range in list(_compute_corrections(words, reference)):
        indexes = range(draft_range.start + index_offset, draft_range.stop + index_offset)
        occurrences = [reference[index].occurrence for index in reference_range]
        edit = submit_edit(emissions, words, indexes, occurrences)
        if edit.result.verdict is not Verdict.REJECTED:
            index_offset += len(reference_range) - len(draft_range)
        yield edit


def _compute_corrections(
    draft: Sequence[Word], reference: Sequence[Word]
) -> Iterator[tuple[range, range]]:
    """Yield the index ranges in `draft` and in `reference` of each difference.

    A long difference is split, and each draft word is assigned to a part by its midpoint. A draft
    word matches an equal reference word only if they overlap in time.
    """
    # The index of the matching reference word, or a unique negative number.
    draft_keys = list(range(-len(draft), 0))
    for draft_index, reference_index in match_words(draft, reference):
        word, reference_word = draft[draft_index], reference[reference_index]
        if min(word.end, reference_word.end) > max(word.start, reference_word.start):
            draft_keys[draft_index] = reference_index
    for hunk in compute_hunks(draft_keys, list(range(len(reference)))):
        part_count = max(math.ceil(len(hunk.new) / MAX_EDIT_WORD_COUNT), 1)
        reference_bounds = [
            hunk.new.start + len(hunk.new) * part // part_count for part in range(part_count + 1)
        ]
        midpoints = [(draft[index].start + draft[index].end) / 2 for index in hunk.old]
        inner_bounds = [
            hunk.old.start + sum(midpoint < reference[bound].start for midpoint in midpoints)
            for bound in reference_bounds[1:-1]
        ]
        draft_bounds = [hunk.old.start, *inner_bounds, hunk.old.stop]
        yield from zip(
            starmap(range, pairwise(draft_bounds)),
            starmap(range, pairwise(reference_bounds)),
            strict=True,
        )


def measure_edit_replay(
    emissions: CachedEmissions,
    draft: Sequence[Word],
    reference: Sequence[Word],
    irregular_spans: Sequence[tuple[float, float]],
) -> Iterator[Measurement]:
    """Replay all corrections. In `irregular_spans` (seconds), `reference` is not what was said."""
    words = list(draft)
    all_edits = list(replay_corrections(emissions, words, reference))
    regular_edits = [
        edit
        for edit in all_edits
        if not any(
            start < edit.passage.end and edit.passage.start < end for start, end in irregular_spans
        )
    ]
    for name, edits in (
        ("replayed edits:", all_edits),
        ("replayed edits in regular lines:", regular_edits),
    ):
        yield from measure_failure_rates(name, [edit.result for edit in edits], 1.5, 7)

    word_pairs = [
        (words[index], reference[reference_index])
        for index, reference_index in match_words(words, reference)
    ]
    time_differences = [
        (word.start - reference_word.start, word.end - reference_word.end)
        for word, reference_word in word_pairs
    ]
    mean_ms = 1000 * float(np.abs(time_differences).mean())
    yield Measurement("replayed times against the aligned reference (ms)", mean_ms)


def measure_boundary_drift(emissions: CachedEmissions, reference: Sequence[Word]) -> Measurement:
    """Confirm all words repeatedly, grouped differently each time, and compare their times."""
    words = list(reference)
    times_by_pass = []
    group_size = CONFIRMATION_WORD_COUNT
    for pass_index in range(EXTRA_CONFIRMATION_COUNT + 1):
        for start_index in range(pass_index % group_size, len(words) - group_size, group_size):
            indexes = range(start_index, start_index + group_size)
            submit_edit(emissions, words, indexes, [words[index].occurrence for index in indexes])
        times_by_pass.append(np.array([(word.start, word.end) for word in words]))
    drift_ms = 1000 * float(np.abs(times_by_pass[-1] - times_by_pass[0]).mean())
    name = f"drift over {EXTRA_CONFIRMATION_COUNT} more confirmations of all words (ms)"
    return Measurement(name, drift_ms)


def measure_incorrect_edits(
    emissions: CachedEmissions, reference: Sequence[Word]
) -> Iterator[Measurement]:
    rng = random.Random(0)
    sampled_indexes = [
        index for index in range(1, len(reference) - 4, 5) if len(reference[index].wordform) >= 3
    ]

    def is_accepted(start_index: int, word_count: int, occurrences: list[str]) -> bool:
        indexes = range(start_index, start_index + word_count)
        result = verify_edit(emissions, reference, indexes, occurrences).result
        return result.verdict is Verdict.ACCEPTED

    def sample_dissimilar_word(word: Word) -> str:
        while True:
            candidate = rng.choice(reference).wordform
            if Levenshtein.normalized_distance(candidate, word.wordform) > MIN_DISSIMILAR_DISTANCE:
                return candidate

    substitution_outcomes = [
        [
            is_accepted(index, 1, [sample_dissimilar_word(reference[index])])
            for index in range(start_index, start_index + 4)
        ]
        for start_index in sampled_indexes
    ]
    yield measure_proportion(
        "four wrong words sent separately: all accepted",
        map(all, substitution_outcomes),
        target=0,
        lower_is_better=True,
    )
    yield measure_proportion(
        "one wrong word sent alone: not accepted",
        (not outcomes[0] for outcomes in substitution_outcomes),
    )
    yield measure_proportion(
        "a spoken word deleted: not accepted",
        (not is_accepted(index, 1, []) for index in sampled_indexes),
    )
    occurrences = [word.occurrence for word in reference]
    yield measure_proportion(
        "a neighbor duplicated at the edit's boundary: not accepted",
        (
            not is_accepted(index + 1, 1, occurrences[index : index + 2])
            for index in sampled_indexes
        ),
    )
    yield measure_proportion(
        "a word dropped at the edit's boundary: not accepted",
        (not is_accepted(index, 2, [occurrences[index + 1]]) for index in sampled_indexes),
    )
