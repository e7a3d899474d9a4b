"""The log-probability of the transducer's best path that spells a text.

Only letters and digits are matched, so the path may use any tokenization, case, spacing and
punctuation. The search advances by character offset, and each hypothesis keeps a score per frame.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np
from numba import njit

from aligner.array_types import Float32Array, Int64Array
from aligner.transducer.network import DecoderState, Transducer

MAX_HYPOTHESES_PER_OFFSET = 3
# A hypothesis is pruned if it is this far below the best one that has spelled as much, and this
# far below one that has spelled more.
BEAM_WIDTH_NATS, LOOKAHEAD_BEAM_WIDTH_NATS = 4.0, 1.0
MAX_SUBWORD_LENGTH = 16


class _Hypothesis(NamedTuple):
    # The decoder has not yet received the last token, because most hypotheses are pruned.
    previous_state: DecoderState
    token_id: int | None
    # Shape (frame_count + 1,): the log-probability of continuing at each frame.
    scores: Float32Array


def extract_letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def score_letters(
    transducer: Transducer, frames: Float32Array, history: tuple[int, ...], letters: str
) -> float:
    """Return the log-probability of `letters` over all `frames`, or -inf if they have no path.

    `frames` has shape (frame_count, width). `history` holds the preceding token ids.
    """
    initial_scores = np.full(len(frames) + 1, -np.inf, np.float32)
    initial_scores[0] = 0
    durations, sequence = np.array(transducer.durations), count()
    initial = _Hypothesis(_compute_state(transducer, history), None, initial_scores)
    queue = [(0, 0.0, next(sequence), initial)]
    # By offset: the best score of any hypothesis, and how many were expanded.
    best_scores = np.full(len(letters) + 1, -np.inf)
    expansion_counts = [0] * (len(letters) + 1)
    final_score = -math.inf
    while queue:
        offset, cost, _, (state, token_id, scores) = heapq.heappop(queue)
        min_score = max(
            best_scores[offset] - BEAM_WIDTH_NATS,
            best_scores[offset + 1 :].max(initial=-np.inf) - LOOKAHEAD_BEAM_WIDTH_NATS,
            final_score,
        )
        if -cost < min_score or expansion_counts[offset] == MAX_HYPOTHESES_PER_OFFSET:
            continue
        expansion_counts[offset] += 1
        if token_id is not None:
            [state] = transducer.advance_states([state], [token_id])
        first_frame = min(int(np.isfinite(scores).argmax()), len(frames) - 1)
        log_probs, duration_log_probs = transducer.compute_log_probs(
            frames[first_frame:], state.output
        )
        successors = list(_iter_matching_tokens(transducer, letters, offset))
        token_ids = [transducer.blank_id, *(successor_id for successor_id, _ in successors)]
        next_scores = _advance_scores(
            scores, first_frame, log_probs[:, token_ids], duration_log_probs, durations
        )
        if offset == len(letters):
            final_score = max(final_score, float(next_scores[0, -1]))
        for (successor_id, end), row in zip(successors, next_scores[1:], strict=True):
            # A token that uses up the frames early leads nowhere.
            score = float(row.max() if end == len(letters) else row[:-1].max())
            if score > max(best_scores[end] - BEAM_WIDTH_NATS, -math.inf):
                best_scores[end] = max(best_scores[end], score)
                hypothesis = _Hypothesis(state, successor_id, row)
                heapq.heappush(queue, (end, -score, next(sequence), hypothesis))
    return final_score


def _iter_matching_tokens(
    transducer: Transducer, letters: str, offset: int
) -> Iterator[tuple[int, int]]:
    """Yield each token id that may follow at `offset`, with the offset after it."""
    ids_by_letters = _index_subwords(transducer)
    for end in range(offset, min(offset + MAX_SUBWORD_LENGTH, len(letters)) + 1):
        for token_id in ids_by_letters.get(letters[offset:end], ()):
            yield token_id, end


@lru_cache(2)
def _index_subwords(transducer: Transducer) -> dict[str, list[int]]:
    """Return the token ids by their letters. Punctuation has none. Control tokens are omitted."""
    ids_by_letters = defaultdict(list)
    for token_id, subword in enumerate(transducer.subwords):
        if not subword.startswith("<"):
            ids_by_letters[extract_letters(subword)].append(token_id)
    return dict(ids_by_letters)


@lru_cache(1024)
def _compute_state(transducer: Transducer, history: tuple[int, ...]) -> DecoderState:
    if not history:
        return transducer.initial_state
    return transducer.advance_states([_compute_state(transducer, history[:-1])], history[-1:])[0]


@njit(cache=True, nogil=True)
def _advance_scores(
    scores: Float32Array,
    first_frame: int,
    log_probs: Float32Array,
    duration_log_probs: Float32Array,
    durations: Int64Array,
) -> Float32Array:
    """Return shape (token_count, frame_count + 1): the scores after any blanks and each token.

    The rows of both log-probabilities start at `first_frame`. Column 0 of `log_probs` is the blank,
    so row 0 of the result has the scores after blanks alone.
    """
    frame_count, token_count = len(scores) - 1, log_probs.shape[1]
    next_scores = np.full((token_count, frame_count + 1), -np.inf, np.float32)
    next_scores[0] = scores
    for frame in range(first_frame, frame_count):
        row, score = frame - first_frame, next_scores[0, frame]
        for token in range(token_count):
            for index, duration in enumerate(durations):
                end = min(frame + (duration if token else max(duration, 1)), frame_count)
                step = log_probs[row, token] + duration_log_probs[row, index]
                next_scores[token, end] = max(next_scores[token, end], score + step)
    return next_scores
