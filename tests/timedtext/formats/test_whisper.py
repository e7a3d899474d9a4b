import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from timedtext.exceptions import FormatError
from timedtext.formats.native import parse_native_json, render_native_json
from timedtext.tokenizer import tokenize


def parse_segment(text, words, **document_fields):
    segment = {"start": 0, "end": 10, "text": text, "words": words}
    return parse_native_json(json.dumps({"segments": [segment], **document_fields}))


def build_word_rows(*texts):
    return [{"word": text, "start": index, "end": index + 1} for index, text in enumerate(texts)]


def get_word_rows(transcript):
    return [(word.occurrence, word.start, word.end, word.timed) for word in transcript.iter_words()]


@pytest.mark.parametrize(
    ("text_key", "confidence_key"),
    [("word", "probability"), ("word", "score"), ("text", "confidence")],
)
def test_word_and_confidence_keys_of_each_tool_are_read(text_key, confidence_key):
    [word] = parse_segment(
        " Hi.", [{text_key: " Hi.", "start": 1, "end": 2, confidence_key: 0.25}]
    ).iter_words()
    assert (word.occurrence, word.start, word.end, word.confidence) == ("Hi.", 1, 2, 0.25)


@pytest.mark.parametrize("has_text", [True, False])
def test_subword_fragments_are_merged_with_the_minimum_confidence(has_text):
    words = build_word_rows(" A", " well", "-", "known", " 5", "%")
    words[1]["probability"], words[3]["probability"] = 0.9, 0.4
    transcript = parse_segment(" A well-known 5%" if has_text else None, words)
    assert get_word_rows(transcript) == [
        ("A", 0, 1, True),
        ("well-known", 1, 4, True),
        ("5%", 4, 6, True),
    ]
    assert [word.confidence for word in transcript.iter_words()] == [None, 0.4, None]


def test_multiword_fragment_is_interpolated():
    assert get_word_rows(parse_segment("我们好", build_word_rows("我们", "好"))) == [
        ("我", 0, 0.5, False),
        ("们", 0.5, 1, False),
        ("好", 1, 2, True),
    ]


@pytest.mark.parametrize("time_fields", [{}, {"start": None}, {"start": float("nan")}])
def test_untimed_word_fills_the_gap_between_its_neighbors(time_fields):
    words = build_word_rows("in", "1945", "then")
    words[1] = {"word": "1945", **time_fields}
    assert get_word_rows(parse_segment("in 1945 then", words))[1] == ("1945", 1, 2, False)


def test_segment_without_words_is_interpolated_by_length():
    assert get_word_rows(parse_segment("go homeward", None)) == [
        ("go", 0, 2, False),
        ("homeward", 2, 10, False),
    ]


def test_corrected_text_overrides_stale_words():
    transcript = parse_segment("the reel room", build_word_rows("the", "[*]", "real", "room"))
    assert get_word_rows(transcript) == [
        ("the", 0, 1, True),
        ("reel", 2, 3, True),
        ("room", 3, 4, True),
    ]


def test_top_level_words_are_assigned_to_segments():
    document = {
        "segments": [{"start": 0, "end": 9, "text": "Yes, do."}],
        "words": build_word_rows("Yes", "do"),
    }
    assert get_word_rows(parse_native_json(json.dumps(document))) == [
        ("Yes,", 0, 1, True),
        ("do.", 1, 2, True),
    ]


def test_segment_is_split_at_a_speaker_change():
    words = build_word_rows("Ready?", "Yes,", "go.")
    words[0]["speaker"], words[1]["speaker"] = "A", "B"
    segments = parse_segment("Ready? Yes, go.", words).segments
    assert [
        (segment.speaker, segment.start, segment.end, segment.text) for segment in segments
    ] == [
        ("A", 0, 1, "Ready?"),
        ("B", 1, 10, "Yes, go."),
    ]


def test_whisper_transcript_survives_a_native_json_round_trip():
    words = build_word_rows("Žluť", "1945")
    words[0] |= {"probability": 0.5, "speaker": "A"}
    words[1] = {"word": "1945"}
    transcript = parse_segment("Žluť 1945", words, language="cs")
    assert transcript.language == "cs"
    assert parse_native_json(render_native_json(transcript)) == transcript


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"segments": [\n{"start": 1,', "Line 2 is not valid JSON"),
        ('{"name": "a package"}', "no Whisper transcript"),
        ("[1, 2]", "list of objects"),
        ('[{"text": "Hi"}]', "Segment 1: It needs a “start”"),
        ('[{"start": 1, "end": 2}]', "Segment 1: It has no “text”"),
        ('[{"start": "soon", "end": 2, "text": "Hi"}]', "must be a number, not 'soon'"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_invalid_json_raises_with_the_cause(text, message):
    with pytest.raises(FormatError, match=message):
        parse_native_json(text)


TIMES = st.none() | st.floats(-1, 20)
WORD_ROWS = st.fixed_dictionaries(
    {"word": st.text("aé -%.我กา", max_size=4), "start": TIMES, "end": TIMES}
)


@given(st.lists(WORD_ROWS, max_size=10))
def test_arbitrary_fragments_give_the_tokenizer_words_with_ordered_times(words):
    text = "".join(word["word"] for word in words)
    [segment] = parse_segment(text, words).segments
    assert [word.occurrence for word in segment.words] == tokenize(text)
    boundaries = [
        segment.start,
        *(time for word in segment.words for time in (word.start, word.end)),
        segment.end,
    ]
    assert boundaries == sorted(boundaries) and boundaries[0] >= 0
