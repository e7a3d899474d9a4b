import pytest
from hypothesis import given
from hypothesis import strategies as st

from timedtext.records import Segment, Transcript, Word
from timedtext.segmentation.sentences import (
    MAX_SEGMENT_SECONDS,
    MAX_SEGMENT_WORDS,
    split_into_sentences,
)


def build_segment(text, start=0.0, speaker=""):
    """Give each word 0.5 s. An underscore in `text` is a pause of 0.5 s."""
    word_starts = [
        (start + index / 2, word) for index, word in enumerate(text.split()) if word != "_"
    ]
    words = tuple(Word(word, time, time + 0.5) for time, word in word_starts)
    return Segment(words[0].start, words[-1].end, words, speaker)


def get_sentence_texts(*segments):
    return [segment.text for segment in split_into_sentences(Transcript(segments)).segments]


def test_sentence_is_merged_across_segments_and_split_at_its_end():
    assert get_sentence_texts(
        build_segment("It rained. We went"), build_segment("home early.", 2)
    ) == [
        "It rained.",
        "We went home early.",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask Dr. J. Smith. He knows.", ["Ask Dr. J. Smith.", "He knows."]),
        ("Bylo 28. října, tzv. svátek.", ["Bylo 28. října, tzv. svátek."]),
        ("I was 12. _ We left.", ["I was 12.", "We left."]),
        ("“Go!” Nobody did.", ["“Go!”", "Nobody did."]),
        ("好。 对。", ["好。", "对。"]),
        ("हाँ। ठीक", ["हाँ।", "ठीक"]),
        ("no stops _ at all _ _ _ here", ["no stops at all", "here"]),
    ],
)
def test_boundaries_follow_punctuation_and_pauses(text, expected):
    assert get_sentence_texts(build_segment(text)) == expected


def test_long_sentence_is_split_at_its_comma():
    assert get_sentence_texts(build_segment("la " * 19 + "la, " + "di " * 20)) == [
        "la " * 19 + "la,",
        "di " * 19 + "di",
    ]


def test_nothing_is_joined_across_speakers_or_an_empty_segment():
    segments = (
        build_segment("so", 0, "A"),
        build_segment("we", 0.5, "B"),
        Segment(1, 2),
        build_segment("went", 2, "B"),
    )
    assert split_into_sentences(Transcript(segments, "en")) == Transcript(segments, "en")


@given(st.lists(st.sampled_from(["la"] * 30 + ["la,", "La.", "_"]), min_size=60, max_size=200))
def test_word_order_is_preserved_within_the_segment_limits(parts):
    segment = build_segment(" ".join(["la", *parts]))
    transcript = split_into_sentences(Transcript((segment,)))
    assert tuple(transcript.iter_words()) == segment.words
    for sentence in transcript.segments:
        assert sentence.end - sentence.start <= MAX_SEGMENT_SECONDS
        assert 0 < len(sentence.words) <= MAX_SEGMENT_WORDS
