"""Coarse word times for untimed text, from phone n-grams that the text and the audio share.

This is seed-and-chain, as in genome alignment: find exact n-gram matches between the text's phones
and the greedy decoding, keep the longest chain that increases in both, and align the rest by edit
distance. A region that only one side contains does not affect the matches outside it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numba import njit
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from aligner.acoustic.emissions import BLANK, EmissionSource, decode_greedy
from aligner.array_types import Float64Array, Int64Array
from aligner.frames import BLOCK_FRAMES, FRAMES_PER_SECOND, round_to_frame
from aligner.types import Token

# The most frequent n-grams are dropped until the matches are within this limit.
MAX_MATCHES_PER_PHONE = 40
# An anchor needs this many others on nearly the same diagonal, within the given distance.
MIN_SUPPORT_COUNT = 4
MAX_SUPPORT_DISTANCE_PHONES = 40
# If text and audio diverge by more than this between anchors, one has a region the other lacks.
MIN_JUMP_PHONES = 12
TYPICAL_PHONE_SECONDS = 0.06
WILDCARD_PHONE_COUNT = 4

# An index into the text's phones, and the matching index into the decoded phones.
Anchor = tuple[int, int]


@dataclass(frozen=True, slots=True)
class CoarseAlignment:
    # In seconds, for each token.
    starts: list[float]
    ends: list[float]
    # The indices of the tokens that follow untranscribed speech.
    gap_indices: set[int]


def estimate_word_times(
    source: EmissionSource,
    tokens: Sequence[Token],
    sentence_starts: Sequence[int],
    start: float,
    end: float,
) -> CoarseAlignment:
    """Locate `tokens` between `start` and `end`, in seconds.

    `sentence_starts` are token indices, at which text and audio are most likely to diverge.
    """
    text_phones, token_offsets = encode_tokens(source.model.inventory, tokens)
    decoded_times, decoded_phones = decode_phones(source, start, end)
    if len(decoded_phones) < 2:
        times = np.interp(token_offsets, (0, len(text_phones)), (start, end)).tolist()
        return CoarseAlignment(times[:-1], times[1:], set())

    anchors = [
        (0, 0),
        *find_anchors(text_phones, decoded_phones),
        (len(text_phones), len(decoded_phones)),
    ]
    sentence_offsets = token_offsets[[*sentence_starts, -1]].tolist()
    points, gap_offsets = _insert_jump_points(anchors, token_offsets.tolist(), sentence_offsets)
    points = _insert_matches(points, text_phones.tolist(), decoded_phones.tolist())
    text_points, audio_points = np.array(points).T

    def interpolate_times(text_indices: Int64Array) -> Float64Array:
        audio_indices = np.interp(text_indices, text_points, audio_points).round().astype(int)
        return np.asarray(decoded_times[audio_indices.clip(0, len(decoded_phones) - 1)])

    starts = (interpolate_times(token_offsets[:-1]) - TYPICAL_PHONE_SECONDS / 2).clip(min=start)
    ends = (interpolate_times(token_offsets[1:] - 1) + TYPICAL_PHONE_SECONDS).clip(max=end)
    gap_indices = set(np.searchsorted(token_offsets, gap_offsets).tolist())
    return CoarseAlignment(starts.tolist(), ends.tolist(), gap_indices)


def find_best_match(
    source: EmissionSource, tokens: Sequence[Token], start: float, end: float
) -> tuple[float, float] | None:
    """Return the span within `start` to `end` whose decoded phones best match `tokens`."""
    text_phones, _offsets = encode_tokens(source.model.inventory, tokens)
    times, decoded_phones = decode_phones(source, start, end)
    match = fuzz.partial_ratio_alignment(text_phones.tolist(), decoded_phones.tolist())
    if match is None or match.dest_start >= match.dest_end:
        return None
    return (
        max(float(times[match.dest_start]) - TYPICAL_PHONE_SECONDS / 2, start),
        min(float(times[match.dest_end - 1]) + TYPICAL_PHONE_SECONDS, end),
    )


def encode_tokens(
    inventory: tuple[str, ...], tokens: Sequence[Token]
) -> tuple[Int64Array, Int64Array]:
    """Return the emission column of each phone, and the len(tokens) + 1 offsets of the tokens."""
    columns_by_phone = {phone: column for column, phone in enumerate(inventory, 1)}
    token_phones = [
        [columns_by_phone.get(phone, BLANK) for phone in token.pronunciations[0].phones]
        if token.pronunciations and token.pronunciations[0].phones
        else [BLANK] * WILDCARD_PHONE_COUNT
        for token in tokens
    ]
    token_offsets = np.cumsum([0, *map(len, token_phones)])
    text_phones = np.array([phone for phones in token_phones for phone in phones], np.int64)
    return text_phones, token_offsets


def decode_phones(
    source: EmissionSource, start: float, end: float
) -> tuple[Float64Array, Int64Array]:
    """Return the time in seconds and the emission column of each phone on the greedy path."""
    end_frame = min(round_to_frame(end), source.frame_count)
    times, phones = [np.empty(0)], [np.empty(0, np.int64)]
    for offset in range(round_to_frame(start), end_frame, BLOCK_FRAMES):
        emissions = source.get_emissions(offset, min(offset + BLOCK_FRAMES, end_frame))
        frames, columns = decode_greedy(emissions.ctc_log_probs)
        times.append((offset + frames) / FRAMES_PER_SECOND)
        phones.append(columns)
    return np.concatenate(times), np.concatenate(phones)


def find_anchors(text_phones: Int64Array, decoded_phones: Int64Array) -> list[Anchor]:
    """Return the centers of the chained n-gram matches that nearby matches support."""
    ngram_length = 3 if len(text_phones) < 300 else 4 if len(text_phones) < 10_000 else 5
    if min(len(text_phones), len(decoded_phones)) < ngram_length:
        return []
    text_indices, audio_indices = match_ngrams(text_phones, decoded_phones, ngram_length)
    chain = _find_longest_increasing_subsequence(text_indices)
    text_indices = text_indices[chain] + ngram_length // 2
    audio_indices = audio_indices[chain] + ngram_length // 2

    diagonals = text_indices - audio_indices
    support_counts = np.zeros(len(chain), np.int64)
    for lag in range(1, 3 * MIN_SUPPORT_COUNT):
        distances = text_indices[lag:] - text_indices[:-lag]
        drifts = np.abs(diagonals[lag:] - diagonals[:-lag])
        is_nearby = (ngram_length <= distances) & (distances <= MAX_SUPPORT_DISTANCE_PHONES)
        is_consistent = is_nearby & (drifts <= 1 + distances // 8)
        support_counts[lag:] += is_consistent
        support_counts[:-lag] += is_consistent
    is_supported = support_counts >= MIN_SUPPORT_COUNT
    return list(
        zip(text_indices[is_supported].tolist(), audio_indices[is_supported].tolist(), strict=True)
    )


def match_ngrams(
    text_phones: Int64Array, decoded_phones: Int64Array, ngram_length: int
) -> tuple[Int64Array, Int64Array]:
    """Return the text index and the audio index of each exact match, ordered by audio index.

    The matches of one audio index are in decreasing text order, so that an increasing subsequence
    contains at most one of them.
    """
    radix_powers = (max(text_phones.max(), decoded_phones.max()) + 1) ** np.arange(ngram_length)
    text_keys = np.correlate(text_phones, radix_powers)
    audio_keys = np.correlate(decoded_phones, radix_powers)
    text_order = text_keys.argsort(kind="stable")
    range_starts = np.searchsorted(text_keys[text_order], audio_keys, "left")
    range_ends = np.searchsorted(text_keys[text_order], audio_keys, "right")
    match_counts = range_ends - range_starts
    rarest_first = match_counts.argsort(kind="stable")
    max_match_count = MAX_MATCHES_PER_PHONE * len(decoded_phones)
    match_counts[rarest_first[match_counts[rarest_first].cumsum() > max_match_count]] = 0
    audio_indices = np.repeat(np.arange(len(match_counts)), match_counts)
    match_offsets = match_counts.cumsum() - match_counts
    ranks = np.repeat(range_ends - 1 + match_offsets, match_counts) - np.arange(len(audio_indices))
    return text_order[ranks], audio_indices


@njit(cache=True)
def _find_longest_increasing_subsequence(values: Int64Array) -> Int64Array:
    """Return the indices of a longest strictly increasing subsequence of `values`."""
    tail_values, tail_indices = np.empty(len(values), np.int64), np.empty(len(values), np.int64)
    predecessors = np.empty(len(values), np.int64)
    length = 0
    for index, value in enumerate(values):
        rank = int(np.searchsorted(tail_values[:length], value))
        tail_values[rank], tail_indices[rank] = value, index
        predecessors[index] = tail_indices[rank - 1] if rank else -1
        length = max(length, rank + 1)
    indices = np.empty(length, np.int64)
    for rank in range(length - 1, -1, -1):
        is_last = rank == length - 1
        indices[rank] = tail_indices[rank] if is_last else predecessors[indices[rank + 1]]
    return indices


def _insert_jump_points(
    anchors: list[Anchor], token_offsets: list[int], sentence_offsets: list[int]
) -> tuple[list[tuple[float, float]], list[int]]:
    """Return the points to interpolate between, and the text offsets of untranscribed speech.

    On each side of a jump, text and audio advance at the same rate up to the nearest sentence
    boundary, or word boundary if there is none. Offsets are indices into the text's phones.
    """
    points: list[tuple[float, float]] = [anchors[0]]
    gap_offsets = []
    for (text_start, audio_start), (text_end, audio_end) in pairwise(anchors):
        text_length, audio_length = text_end - text_start, audio_end - audio_start
        audio_surplus = audio_length - text_length
        if _is_jump(text_length, audio_length):
            boundaries = _select_range(sentence_offsets, text_start, text_end)
            if not boundaries:
                boundaries = _select_range(token_offsets, text_start, text_end)
                if audio_surplus > 0:
                    boundaries = boundaries[len(boundaries) // 2 :][:1]
            if boundaries:
                jump_start = min(audio_start + boundaries[0] - text_start, audio_end)
                jump_end = max(audio_end - (text_end - boundaries[-1]), jump_start)
                if boundaries[0] > text_start:
                    points.append((boundaries[0] - 0.5, jump_start - 0.5))
                points.append((boundaries[-1], jump_end))
                if audio_surplus > 0:
                    gap_offsets += [boundaries[0], boundaries[-1]]
        points.append((text_end, audio_end))
    return points, gap_offsets


def _is_jump(text_length: float, audio_length: float) -> bool:
    return abs(audio_length - text_length) > MIN_JUMP_PHONES + min(audio_length, text_length) / 4


def _insert_matches(
    points: list[tuple[float, float]], text_phones: list[int], decoded_phones: list[int]
) -> list[tuple[float, float]]:
    """Add the matches of an edit-distance alignment between distant points that are no jump."""
    dense_points = points[:1]
    for start, end in pairwise(points):
        text_start, audio_start = (int(index) + 1 for index in start)
        text = text_phones[text_start : int(end[0])]
        audio = decoded_phones[audio_start : max(int(end[1]), 0)]
        if len(text) > MIN_JUMP_PHONES and not _is_jump(len(text), len(audio)):
            dense_points += [
                (text_start + block.a + offset, audio_start + block.b + offset)
                for block in Levenshtein.editops(text, audio).as_matching_blocks()
                for offset in range(block.size)
            ]
        dense_points.append(end)
    return dense_points


def _select_range(sorted_values: list[int], minimum: int, maximum: int) -> list[int]:
    return sorted_values[bisect_left(sorted_values, minimum) : bisect_right(sorted_values, maximum)]
