import math

import pytest

from recognizer.parakeet.biasing import (
    FOREIGN_LETTER_PENALTY_NATS,
    HOTWORD_BONUS_NATS_PER_CHARACTER,
    TokenBias,
)
from recognizer.parakeet.languages import ALPHABETS

SUBWORDS = [
    "<blank>",
    "<unk>",
    " ",
    " No",
    " N",
    "o",
    "v",
    "vá",
    "á",
    "k",
    "ovi",
    "a",
    ",",
    " да",
    "ü",
]


def compute_total_score(subwords, hotwords=(), language="cs"):
    bias = TokenBias(SUBWORDS, 0, ALPHABETS[language], hotwords)
    word, total = "", 0.0
    for token_id in map(SUBWORDS.index, subwords):
        scores = bias.compute_scores(word)
        assert scores[0] == 0
        total += scores[token_id]
        word = bias.extend_word(word, token_id)
    return total + bias.compute_final_score(word)


@pytest.mark.parametrize(
    ("subwords", "matched_length"),
    [
        ([" No", "vá", "k"], 5),
        ([" ", "o", " N", "o", "v", "á", "k", ","], 5),
        ([" No", "vá", "k", "ovi", " No"], 5),
        ([" No", "vá", "k", " No", "vá", "k"], 10),
        ([" No", "vá"], 0),
        ([" No", "vá", ","], 0),
        ([" No", "v", "a", "k"], 0),
        ([" No", "vá", "k", "ovi", "a"], 0),
    ],
)
def test_only_a_whole_or_inflected_hotword_keeps_its_bonus(subwords, matched_length):
    expected = matched_length * HOTWORD_BONUS_NATS_PER_CHARACTER
    assert compute_total_score(subwords, ["Novák"]) == pytest.approx(expected, abs=1e-5)


def test_letters_outside_the_alphabet_are_penalized():
    assert compute_total_score([" да"]) == -FOREIGN_LETTER_PENALTY_NATS
    assert compute_total_score(["ü"]) == -FOREIGN_LETTER_PENALTY_NATS
    assert compute_total_score([" да", ","], language="ru") == 0
    assert compute_total_score(["ü"], hotwords=["Müller"]) == 0


def test_control_tokens_are_excluded():
    assert compute_total_score(["<unk>"]) == -math.inf
