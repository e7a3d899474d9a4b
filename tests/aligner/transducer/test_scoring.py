import math
from functools import cache

import numpy as np
import pytest

from aligner.transducer import scoring
from aligner.transducer.network import DecoderState
from aligner.transducer.scoring import extract_letters, score_letters

SUBWORDS = ["<blank>", " a", " A", "b", " ab", "c", ",", "<unk>"]
DURATIONS = (0, 1, 2)


class StatelessTransducer:
    """Each frame holds the log-probabilities of the tokens, and then of the durations."""

    blank_id, durations, subwords = 0, DURATIONS, SUBWORDS
    initial_state = DecoderState(np.zeros(1), np.zeros(1), np.zeros(1))

    def advance_states(self, states, token_ids):
        return states

    def compute_log_probs(self, frames, decoder_outputs):
        return frames[:, : len(SUBWORDS)], frames[:, len(SUBWORDS) :]


def build_frames(subwords):
    """Return frames in which each subword has the probability 0.9 and lasts one frame."""
    frames = np.full((len(subwords), len(SUBWORDS) + len(DURATIONS)), math.log(1e-4), np.float32)
    frames[range(len(subwords)), [SUBWORDS.index(subword) for subword in subwords]] = math.log(0.9)
    frames[:, len(SUBWORDS) + DURATIONS.index(1)] = 0
    return frames


def search_exhaustively(frames, letters):
    @cache
    def search_suffix(frame, offset):
        if frame >= len(frames):
            return 0.0 if offset == len(letters) else -math.inf
        scores = [-math.inf]
        for token_id, subword in enumerate(SUBWORDS[:-1]):
            key = extract_letters(subword) if token_id else ""
            for index, duration in enumerate(DURATIONS):
                next_frame = frame + (duration if token_id else max(duration, 1))
                if letters.startswith(key, offset) and (key or next_frame > frame):
                    step = frames[frame, token_id] + frames[frame, len(SUBWORDS) + index]
                    scores.append(step + search_suffix(next_frame, offset + len(key)))
        return max(scores)

    return search_suffix(0, 0)


@pytest.mark.parametrize(
    "subwords",
    [[" ab", "c"], [" A", "b", ",", "c"], ["<blank>", " a", "<blank>", "b", "c", ",", "<blank>"]],
)
def test_tokenization_case_and_punctuation_cost_nothing(subwords):
    score = score_letters(StatelessTransducer(), build_frames(subwords), (), "abc")
    assert score == pytest.approx(len(subwords) * math.log(0.9), abs=1e-4)


def test_omitted_token_costs_a_blank_in_its_frame():
    score = score_letters(StatelessTransducer(), build_frames([" a", "b", "c"]), (), "ac")
    assert score == pytest.approx(2 * math.log(0.9) + math.log(1e-4), abs=1e-4)


def test_letter_without_a_token_has_no_path():
    assert score_letters(StatelessTransducer(), build_frames([" a", "b"]), (), "aж") == -math.inf


def test_search_without_pruning_is_exact_and_pruning_never_raises_the_score(monkeypatch):
    rng, transducer = np.random.default_rng(0), StatelessTransducer()
    for _ in range(30):
        subwords = rng.choice(SUBWORDS[:-1], rng.integers(2, 6)).tolist()
        frames = build_frames(subwords)
        frames -= rng.random(frames.shape, np.float32)
        letters = extract_letters("".join(subwords).replace("<blank>", ""))[rng.integers(2) :]
        expected = search_exhaustively(frames, letters)
        assert score_letters(transducer, frames, (), letters) <= expected + 1e-3
        with monkeypatch.context() as patch:
            patch.setattr(scoring, "MAX_HYPOTHESES_PER_OFFSET", 200)
            patch.setattr(scoring, "BEAM_WIDTH_NATS", 1000)
            patch.setattr(scoring, "LOOKAHEAD_BEAM_WIDTH_NATS", 1000)
            assert score_letters(transducer, frames, (), letters) == pytest.approx(
                expected, abs=1e-3
            )
