import json

from hypothesis import given
from hypothesis import strategies as st

from tests.transcribe.corpus.factories import build_segment, create_recording_with_segments
from timedtext.records import Check, Origin, Phone, Word
from transcribe.corpus.word_rows import load_word_rows, pack_words, unpack_words

TIMES = st.integers(0, 86_400_000).map(lambda milliseconds: milliseconds / 1000)
PHONES = st.builds(Phone, st.sampled_from(["a", "t͡ʃ", "r̝̊"]), TIMES, TIMES)
WORDS = st.builds(
    Word,
    st.text(),
    TIMES,
    TIMES,
    id=st.integers(0, 10**6),
    spoken=st.text(),
    phones=st.lists(PHONES, max_size=4).map(tuple),
    confidence=st.sampled_from([None, 0.0, 0.125, 1.0]),
    origin=st.sampled_from(Origin),
    check=st.sampled_from(Check),
    edit=st.integers(0, 10**6),
    timed=st.booleans(),
)


@given(st.lists(WORDS, max_size=3).map(tuple))
def test_words_round_trip_through_json(words):
    assert unpack_words(load_word_rows(json.loads(json.dumps(pack_words(words))))) == words


def test_row_is_stored_as_an_array_of_eleven_columns():
    word = Word("Hi,", 1.5, 2, id=7, phones=(Phone("h", 1.5, 1.75),), confidence=0.5, edit=3)
    expected = '[[7, "Hi,", 1.5, 2.0, "machine", "unchecked", 0.5, "", 3, 1, "h 0 250"]]'
    assert json.dumps(pack_words([word])) == expected


def test_model_fields_load_word_rows(collection):
    recording = create_recording_with_segments(collection, build_segment(1, "one two"))
    segment = recording.segments.get()
    assert [row.occurrence for row in segment.rows] == ["one", "two"]
    assert segment.patches.get().new == segment.rows
    assert recording.segments.values_list("rows", flat=True).get() == segment.rows
