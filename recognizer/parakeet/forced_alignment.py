"""The transducer's best path through a known token sequence, which adaptation trains on."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aligner.array_types import Float32Array
from aligner.transducer.network import DecoderState, Transducer


class TargetToken(NamedTuple):
    token_id: int
    # The frames at which the token may be emitted. Neither bound decreases along a sequence.
    start_frame: int
    end_frame: int


class PathStep(NamedTuple):
    frame_index: int
    # The number of target tokens that were emitted before this step.
    token_count: int
    # A target token, or the blank.
    token_id: int
    duration_index: int


def find_forced_path(
    transducer: Transducer,
    frames: Float32Array,
    state: DecoderState,
    targets: Sequence[TargetToken],
) -> list[PathStep]:
    """Return the Viterbi path from `state` over all `frames`, or an empty list if there is none."""
    frame_count = len(frames)
    scores = np.full((len(targets) + 1, frame_count + 1), -math.inf)
    scores[0, 0] = 0.0
    # By (token count, frame index): the best step that arrives there.
    incoming_steps: dict[tuple[int, int], PathStep] = {}
    start_frame = 0
    for token_count, target in enumerate([*targets, None]):
        end_frame = min(target.end_frame, frame_count) if target else frame_count
        if start_frame >= end_frame:
            return []
        log_probs, duration_log_probs = transducer.compute_log_probs(
            frames[start_frame:end_frame], state.output
        )
        for row, frame_index in enumerate(range(start_frame, end_frame)):
            arcs = [(transducer.blank_id, token_count)]
            if target and frame_index >= target.start_frame:
                arcs.append((target.token_id, token_count + 1))
            for token_id, next_count in arcs:
                score = scores[token_count, frame_index] + log_probs[row, token_id]
                for index, duration in enumerate(transducer.durations):
                    node = next_count, min(frame_index + duration, frame_count)
                    next_score = score + duration_log_probs[row, index]
                    if next_score > scores[node]:
                        scores[node] = next_score
                        incoming_steps[node] = PathStep(frame_index, token_count, token_id, index)
        if target:
            start_frame = max(target.start_frame, 0)
            [state] = transducer.advance_states([state], [target.token_id])
    path, node = [], (len(targets), frame_count)
    while step := incoming_steps.get(node):
        path.append(step)
        node = step.token_count, step.frame_index
    return path[::-1]
