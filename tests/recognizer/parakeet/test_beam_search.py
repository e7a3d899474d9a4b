"""The search, on a transducer whose frames hold fixed probabilities."""

import numpy as np
import pytest

from aligner.transducer.greedy import MAX_TOKENS_PER_FRAME
from recognizer.parakeet.beam_search import BeamSearch
from recognizer.parakeet.biasing import TokenBias
from recognizer.parakeet.languages import ALPHABETS
from tests.recognizer.parakeet.fake_transducer import SUBWORDS, FakeTransducer, build_frame


def search_frames(frames, hotwords=()):
    bias = TokenBias(SUBWORDS, 0, ALPHABETS["en"], hotwords)
    search = BeamSearch(FakeTransducer(), bias, np.array(frames))
    return search.find_best_tokens()


def decode_text(frames, hotwords=()):
    return "".join(SUBWORDS[token.token_id] for token in search_frames(frames, hotwords)).strip()


def test_known_path_is_recovered_with_its_times_and_probabilities():
    frames = [
        build_frame({"<blank>": 1}, duration=0),
        build_frame({" Ha": 0.9, " Ho": 0.1}, duration=2),
        build_frame({" da": 1}),
        build_frame({"rper": 0.8, "pper": 0.2}, duration=2),
    ]
    assert search_frames(frames) == ((1, 1, 2, pytest.approx(0.9)), (3, 3, 2, pytest.approx(0.8)))


def test_hotword_wins_a_close_decision_but_not_a_clear_one():
    close = [build_frame({" Ho": 0.7, " Ha": 0.3}), build_frame({"pper": 0.7, "rper": 0.3})]
    clear = [build_frame({" Ho": 0.99, " Ha": 0.01}), build_frame({"pper": 0.99, "rper": 0.01})]
    assert decode_text(close) == "Hopper"
    assert decode_text(close, ["Harper"]) == "Harper"
    assert decode_text(clear, ["Harper"]) == "Hopper"


def test_unfinished_hotword_does_not_change_the_text():
    frames = [build_frame({" Ho": 0.6, " Ha": 0.4}), build_frame({"pper": 1})]
    assert decode_text(frames, ["Harper"]) == "Hopper"


def test_token_in_the_wrong_script_loses_and_leaves_a_low_probability():
    [token] = search_frames([build_frame({" да": 0.98, " da": 0.02})])
    assert (SUBWORDS[token.token_id], token.probability) == (" da", pytest.approx(0.02))


def test_token_wins_a_close_decision_against_the_blank():
    assert decode_text([build_frame({"<blank>": 0.55, " da": 0.45})]) == "da"
    assert decode_text([build_frame({"<blank>": 0.8, " da": 0.2})]) == ""


def test_tokens_of_duration_zero_do_not_repeat_forever():
    assert len(search_frames([build_frame({" da": 1}, duration=0)])) == MAX_TOKENS_PER_FRAME


def test_no_frames_give_no_tokens():
    assert search_frames([]) == ()
