"""Frame-synchronous beam search for a token-and-duration transducer."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aligner.array_types import Float32Array
from aligner.transducer.greedy import MAX_TOKENS_PER_FRAME
from aligner.transducer.network import DecoderState, Transducer
from recognizer.parakeet.biasing import TokenBias

BEAM_SIZE = 4
# A hypothesis is pruned if it is this far below one that has consumed at least as many frames.
BEAM_WIDTH_NATS = 6.0
# Every token lowers a path's probability, so without this the search omits whole sentences.
TOKEN_BONUS_NATS = 0.5
# After a pause of this length, the blank expresses doubt about a token's time, not its identity.
MIN_PAUSE_FRAMES = 6


class EmittedToken(NamedTuple):
    token_id: int
    start_frame: int
    frame_count: int
    # Without the bias. After a pause, it is conditional on the output not being the blank.
    probability: float


@dataclass(frozen=True, slots=True)
class Hypothesis:
    # In nats: the log-probability, summed over the alignments of `token_ids`, plus the bias.
    score: float = 0.0
    token_ids: tuple[int, ...] = ()
    # The best alignment.
    tokens: tuple[EmittedToken, ...] = ()
    unfinished_word: str = ""


class BeamSearch:
    """Decodes one sequence of encoder frames."""

    def __init__(
        self,
        transducer: Transducer,
        bias: TokenBias,
        frames: Float32Array,
        initial_state: DecoderState | None = None,
        beam_size: int = BEAM_SIZE,
        beam_width_nats: float = BEAM_WIDTH_NATS,
    ) -> None:
        """`frames` has shape (frame_count, width). `initial_state` follows any preceding tokens."""
        self._transducer, self._bias, self._frames = transducer, bias, frames
        self._beam_size, self._beam_width_nats = beam_size, beam_width_nats
        self._states: dict[tuple[int, ...], DecoderState] = {
            (): initial_state or transducer.initial_state
        }
        # The hypotheses that continue at each frame, by their token ids.
        self._beams: defaultdict[int, dict[tuple[int, ...], Hypothesis]] = defaultdict(dict)
        self._beams[0][()] = Hypothesis()

    def find_best_tokens(self) -> tuple[EmittedToken, ...]:
        best = max(
            self.find_hypotheses(),
            key=lambda item: item.score + self._bias.compute_final_score(item.unfinished_word),
        )
        return best.tokens

    def find_hypotheses(self) -> list[Hypothesis]:
        """Return the hypotheses that consume every frame, in no particular order."""
        for frame_index in range(len(self._frames)):
            for remaining_count in reversed(range(MAX_TOKENS_PER_FRAME)):
                if not (hypotheses := self._pop_beam(frame_index)):
                    break
                self._expand_hypotheses(hypotheses, frame_index, must_advance=not remaining_count)
        return list(self._beams[len(self._frames)].values())

    def _pop_beam(self, frame_index: int) -> list[Hypothesis]:
        best_score = max(item.score for beam in self._beams.values() for item in beam.values())
        beam = self._beams.pop(frame_index, {})
        hypotheses = heapq.nlargest(self._beam_size, beam.values(), key=lambda item: item.score)
        return [item for item in hypotheses if item.score >= best_score - self._beam_width_nats]

    def _expand_hypotheses(
        self, hypotheses: Sequence[Hypothesis], frame_index: int, must_advance: bool
    ) -> None:
        token_log_probs, duration_log_probs = self._transducer.compute_log_probs(
            self._frames[frame_index], self._compute_decoder_outputs(hypotheses)
        )
        for hypothesis, log_probs, durations in zip(
            hypotheses, token_log_probs, duration_log_probs.tolist(), strict=True
        ):
            for frame_count, successor in self._iter_successors(
                hypothesis, frame_index, log_probs, durations
            ):
                next_index = frame_index + max(frame_count, must_advance)
                self._add_hypothesis(successor, min(next_index, len(self._frames)))

    def _iter_successors(
        self,
        hypothesis: Hypothesis,
        frame_index: int,
        token_log_probs: Float32Array,
        duration_log_probs: Sequence[float],
    ) -> Iterator[tuple[int, Hypothesis]]:
        """Yield the probable extensions by one token or blank, each after its frame count."""
        blank_id = self._transducer.blank_id
        scores = token_log_probs + self._bias.compute_scores(hypothesis.unfinished_word)
        min_score = float(scores.max()) + max(duration_log_probs) - self._beam_width_nats
        total_probability = 1.0
        if _follows_pause(hypothesis, frame_index):
            total_probability = float(np.exp(np.delete(token_log_probs, blank_id)).sum())
        for token_id in np.argpartition(scores, -self._beam_size)[-self._beam_size :].tolist():
            for frame_count, log_prob in zip(
                self._transducer.durations, duration_log_probs, strict=True
            ):
                if (step_score := float(scores[token_id]) + log_prob) < min_score:
                    continue
                score = hypothesis.score + step_score
                if token_id == blank_id:
                    yield max(frame_count, 1), replace(hypothesis, score=score)
                    continue
                probability = min(math.exp(token_log_probs[token_id]) / total_probability, 1.0)
                token = EmittedToken(token_id, frame_index, frame_count, probability)
                word = self._bias.extend_word(hypothesis.unfinished_word, token_id)
                token_ids = (*hypothesis.token_ids, token_id)
                score += TOKEN_BONUS_NATS
                yield frame_count, Hypothesis(score, token_ids, (*hypothesis.tokens, token), word)

    def _add_hypothesis(self, hypothesis: Hypothesis, frame_index: int) -> None:
        """Add to a frame's beam, and merge with another alignment of the same tokens."""
        beam = self._beams[frame_index]
        if other := beam.get(hypothesis.token_ids):
            score = float(np.logaddexp(hypothesis.score, other.score))
            hypothesis = replace(max(hypothesis, other, key=lambda item: item.score), score=score)
        beam[hypothesis.token_ids] = hypothesis

    def _compute_decoder_outputs(self, hypotheses: Sequence[Hypothesis]) -> Float32Array:
        """Return shape (hypothesis_count, width). Each token sequence is computed only once."""
        if missing := [item.token_ids for item in hypotheses if item.token_ids not in self._states]:
            states = self._transducer.advance_states(
                [self._states[token_ids[:-1]] for token_ids in missing],
                [token_ids[-1] for token_ids in missing],
            )
            self._states.update(zip(missing, states, strict=True))
        return np.stack([self._states[item.token_ids].output for item in hypotheses])


def _follows_pause(hypothesis: Hypothesis, frame_index: int) -> bool:
    """Return whether a token at `frame_index` would be the first after MIN_PAUSE_FRAMES."""
    previous_frame = hypothesis.tokens[-1].start_frame if hypothesis.tokens else 0
    return frame_index - previous_frame >= MIN_PAUSE_FRAMES
