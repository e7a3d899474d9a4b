import random

import pytest

from timedtext.records import Segment, Transcript, Word
from timedtext.subtitles.captions import MAX_LINE_COLUMNS, build_captions
from timedtext.subtitles.widths import compute_display_width
from timedtext.tokenizer import join_occurrences, tokenize

SPACED_TOKENS = ["a", "house,", "„příliš“", "extraordinarily"]


def wrap_text(text, label=""):
    words = tuple(
        Word(token, index / 100, (index + 1) / 100) for index, token in enumerate(tokenize(text))
    )
    transcript = Transcript((Segment(0, words[-1].end, words),))
    return [caption.lines for caption in build_captions(transcript, lambda speaker: label)]


def test_line_breaks_after_punctuation_if_both_lines_fit():
    assert wrap_text("When we came home, the whole village was already asleep") == [
        ["When we came home,", "the whole village was already asleep"]
    ]


def test_label_is_alone_on_the_first_line_if_the_word_does_not_fit_beside_it():
    assert wrap_text("x" * 40, "Ann: ") == [["Ann:", "x" * 40]]


def iter_wrapped_texts(tokens):
    rng = random.Random(0)
    for _ in range(100):
        text = join_occurrences(rng.choices(tokens, k=rng.randint(1, 90)))
        yield text, [line for caption_lines in wrap_text(text) for line in caption_lines]


@pytest.mark.parametrize("tokens", [SPACED_TOKENS, ["日", "本", "語。", "ok"]])
def test_lines_have_the_whole_text(tokens):
    for text, lines in iter_wrapped_texts(tokens):
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_lines_of_spaced_text_fit():
    for _text, lines in iter_wrapped_texts(SPACED_TOKENS):
        assert max(map(compute_display_width, lines)) <= MAX_LINE_COLUMNS
