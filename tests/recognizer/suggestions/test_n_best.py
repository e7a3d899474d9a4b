"""The n-best list, on a transducer whose frames hold fixed probabilities."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from aligner.transducer.output import TOKEN_DTYPE, TransducerOutput
from recognizer.suggestions import n_best
from tests.recognizer.parakeet.fake_transducer import SUBWORDS, FakeTransducer, build_frame
from timedtext.records import Word


def test_only_the_word_is_decoded_and_its_hypotheses_are_ranked(monkeypatch):
    transducer = FakeTransducer()
    transducer.subwords = SUBWORDS
    monkeypatch.setattr(n_best, "load_transducer", lambda name: transducer)
    monkeypatch.setattr(n_best, "BEAM_SIZE", len(SUBWORDS))
    distributions = [{" da": 1}, {" Ho": 0.8, " Ha": 0.2}, {"pper": 0.6, "rper": 0.4}, {" da": 1}]
    tokens = [(SUBWORDS.index(next(iter(item))), n, 1, 0) for n, item in enumerate(distributions)]
    frames = np.array([build_frame(item) for item in distributions])
    output = TransducerOutput(10.0, frames, np.zeros(4), np.array(tokens, TOKEN_DTYPE))
    source = SimpleNamespace(
        model=SimpleNamespace(transducer="fake"), get_transducer_output=lambda start, end: output
    )

    result = n_best.decode_n_best(Word("hopper", 10.07, 10.25), source, "en")

    assert (result.start, result.end) == pytest.approx((10.08, 10.24))
    assert list(result.log_probs) == [("hopper",), ("horper",), ("happer",), ("harper",)]
    assert result.log_probs["harper",] == pytest.approx(math.log(0.2 * 0.4 / (0.8 * 0.6)), abs=1e-4)
