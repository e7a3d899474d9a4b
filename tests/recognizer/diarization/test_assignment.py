from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recognizer.diarization.assignment import SpeakerTimeline
from tests.speakers import build_segment, build_turns
from timedtext.records import Segment


def split_text(segment, *rows):
    parts = SpeakerTimeline(build_turns(*rows)).split_segment(segment)
    return [(part.speaker, part.text) for part in parts]


def test_segment_is_split_where_the_speaker_changes():
    segment = build_segment("how are you fine thank you", 10)
    assert split_text(segment, (10, 11.6, "A"), (11.6, 13, "B")) == [
        ("A", "how are you"),
        ("B", "fine thank you"),
    ]


def test_backchannel_over_a_turn_does_not_split_it():
    segment = build_segment("we went down to the river", 0)
    assert split_text(segment, (0, 3, "A"), (1, 2, "B")) == [("A", segment.text)]


def test_change_inside_an_overlap_falls_at_the_end_of_a_sentence():
    segment = build_segment("it was cold. Was it really", 0)
    assert split_text(segment, (0, 2.5, "A"), (0.5, 3, "B"))[0] == ("A", "it was cold.")


def test_segment_with_estimated_word_times_stays_whole():
    segment = build_segment("one two three four five six", 0, timed=False)
    assert split_text(segment, (0, 1, "A"), (1, 3, "B")) == [("B", segment.text)]


def test_segment_far_from_every_turn_has_no_speaker():
    assert split_text(build_segment("hello", 20), (0, 3, "A")) == [("", "hello")]
    assert split_text(build_segment("hello", 20)) == [("", "hello")]


def test_empty_segment_is_split_in_time():
    timeline = SpeakerTimeline(build_turns((0, 4, "A"), (4, 8, "B")))
    parts = timeline.split_segment(Segment(1, 7))
    assert [(part.speaker, part.start, part.end) for part in parts] == [
        ("A", 1, pytest.approx(4)),
        ("B", pytest.approx(4), 7),
    ]


def test_overlaps_need_two_different_speakers():
    rows = (0, 5, "A"), (1, 2, "A"), (4, 7, "B"), (4.5, 6, "C"), (7, 8, "A")
    assert SpeakerTimeline(build_turns(*rows)).find_overlaps() == [(4, 6)]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.floats(0, 10), st.floats(0.01, 4), st.sampled_from("ABC")), max_size=8),
    st.lists(st.sampled_from(["word", "end.", "clause,"]), min_size=1, max_size=15),
)
def test_parts_have_exactly_the_words_and_bounds_of_the_segment(rows, tokens):
    turns = build_turns(*((start, start + seconds, name) for start, seconds, name in rows))
    segment = build_segment(" ".join(tokens), 1)
    parts = SpeakerTimeline(turns).split_segment(segment)
    assert tuple(word for part in parts for word in part.words) == segment.words
    assert (parts[0].start, parts[-1].end) == (segment.start, segment.end)
    assert all(a.speaker != b.speaker and a.end <= b.start for a, b in pairwise(parts))
