import pytest

from recognizer.parakeet.stitching import append_window_words, find_untranscribed_speech, has_speech
from recognizer.vad import SpeechRegion
from timedtext.records import Word


def build_words(starts_by_occurrence):
    return [Word(text, start, start + 0.2) for text, start in starts_by_occurrence.items()]


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        # A cut at 28 s would repeat "two" in the first case, and lose it in the second.
        ({"one": 27.2, "two": 27.8, "th": 28.8}, {"two": 28.0, "three": 28.8}, "one two three"),
        ({"one": 27.2, "two": 28.0}, {"Un": 27.2, "two": 27.8, "three": 28.8}, "one two three"),
        ({"one": 27.2, "to": 27.85}, {"Un": 27.2, "too": 27.92, "three": 28.8}, "one to three"),
        ({"one": 20.0}, {"one": 28.5}, "one one"),
        ({}, {"one": 28.5}, "one"),
        ({"one": 27.5}, {}, "one"),
    ],
)
def test_each_word_of_the_overlap_is_kept_once(earlier, later, expected):
    words = build_words(earlier)
    append_window_words(words, build_words(later), 28)
    assert " ".join(word.occurrence for word in words) == expected


def test_speech_is_found_only_near_a_region():
    regions = [SpeechRegion(5, 6), SpeechRegion(20, 21)]
    results = [has_speech(regions, start, start + 0.2) for start in (0, 4.5, 10, 20.5, 23)]
    assert results == [False, True, False, True, False]


def test_untranscribed_speech_has_whole_regions_and_long_gaps():
    regions = [SpeechRegion(0, 5), SpeechRegion(8, 10), SpeechRegion(12, 12.5)]
    words = build_words({"one": 0.2, "two": 1.0, "three": 4.5})
    assert list(find_untranscribed_speech(regions, words)) == [pytest.approx((1.5, 4.2)), (8, 10)]
