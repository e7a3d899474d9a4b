from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aligner.progress import ignore_progress
from aligner.transcript import align_transcript
from lexicon.languages import load
from tests.aligner.synthetic_emissions import (
    make_reference_tokens,
    make_token,
    synthesize_emissions,
)
from timedtext.records import Check, Origin, Segment, Transcript, Word

WORDS_PER_SENTENCE = 6


def generate_sentences(sentence_count):
    rng = Random(0)

    def generate_word():
        return "".join(rng.choice("bdfklmnprstvz") + rng.choice("aeiou") for _ in range(2))

    return [
        " ".join(generate_word() for _ in range(WORDS_PER_SENTENCE)) for _ in range(sentence_count)
    ]


SENTENCES = generate_sentences(40)
SCRIPT = "_____ " + " ______ ".join(SENTENCES) + " _____"
EMISSIONS = synthesize_emissions(SCRIPT)
WORD_STARTS = [token.word.start for token in make_reference_tokens(SCRIPT)]


class SpellingLexicon:
    """Pronounces each word as it is spelled."""

    language = load("cs")

    def pronounce(self, occurrences):
        return [make_token(occurrence).pronunciations for occurrence in occurrences]


def make_segment(text, start=0.0, end=0.0, speaker="", origin=Origin.IMPORTED):
    words = tuple(
        Word(occurrence, start, end, origin=origin, timed=False) for occurrence in text.split()
    )
    return Segment(start, end, words, speaker)


def align_segments(segments, timed=True):
    transcript = Transcript(tuple(segments), timed=timed)
    return align_transcript(EMISSIONS, transcript, SpellingLexicon(), ignore_progress)


def align_untimed_text(sentences):
    return align_segments(map(make_segment, sentences), timed=False)


def get_word_starts(segments):
    return [word.start for segment in segments for word in segment.words]


def find_unaccepted_segments(transcript):
    return [
        index
        for index, segment in enumerate(transcript.segments)
        if {word.check for word in segment.words} != {Check.ACCEPTED}
    ]


@pytest.mark.parametrize(
    "sentences", [SENTENCES, [" ".join(SENTENCES)]], ids=["many segments", "one segment"]
)
def test_untimed_text_gets_exact_times(sentences):
    aligned = align_untimed_text(sentences)
    assert get_word_starts(aligned.segments) == WORD_STARTS
    assert (find_unaccepted_segments(aligned), aligned.timed) == ([], True)


@pytest.mark.parametrize(
    ("start", "end", "adjacent_indices"), [(10, 30, [9, 10]), (0, 8, [0]), (30, 40, [29])]
)
def test_missing_paragraph_flags_only_the_adjacent_segments(start, end, adjacent_indices):
    aligned = align_untimed_text(SENTENCES[:start] + SENTENCES[end:])
    expected = WORD_STARTS[: WORDS_PER_SENTENCE * start] + WORD_STARTS[WORDS_PER_SENTENCE * end :]
    assert get_word_starts(aligned.segments) == expected
    assert find_unaccepted_segments(aligned) == adjacent_indices


@pytest.mark.parametrize("index", [0, 17, 40])
def test_extra_paragraph_fails_without_affecting_other_segments(index):
    extra_sentences = [sentence[::-1] for sentence in SENTENCES[:8]]
    aligned = align_untimed_text(SENTENCES[:index] + extra_sentences + SENTENCES[index:])
    assert get_word_starts(aligned.segments[:index] + aligned.segments[index + 8 :]) == WORD_STARTS
    assert find_unaccepted_segments(aligned) == list(range(index, index + 8))
    assert {word.check for word in aligned.segments[index].words} == {Check.FAILED}


def test_cues_that_are_half_a_second_late_get_exact_times():
    cues = [
        make_segment(sentence, start + 0.5, start + 2.42)
        for sentence, start in zip(SENTENCES, WORD_STARTS[::WORDS_PER_SENTENCE], strict=True)
    ]
    assert get_word_starts(align_segments(cues).segments) == WORD_STARTS


def test_automatic_words_get_a_confidence_but_no_check_and_empty_segments_are_unchanged():
    occurrences = SENTENCES[0].split()
    occurrences[2] = "zzzz"
    draft_segment = make_segment(" ".join(occurrences), 0.3, 2.4, origin=Origin.MACHINE)
    aligned_segment, empty_segment = align_segments([draft_segment, Segment(2.7, 4.8)]).segments
    assert empty_segment == Segment(2.7, 4.8)
    assert {word.check for word in aligned_segment.words} == {Check.UNCHECKED}
    is_confident = [word.confidence > 0.5 for word in aligned_segment.words]
    assert is_confident == [True, True, False, True, True, True]


def test_overlapping_speakers_are_aligned_independently():
    occurrences = SENTENCES[0].split()
    sentence = make_segment(" ".join(occurrences[:2] + occurrences[3:]), 0.3, 2.4, "A")
    interjection = make_segment(occurrences[2], 1.0, 1.4, "B")
    aligned = align_segments([sentence, interjection])
    assert sorted(get_word_starts(aligned.segments)) == WORD_STARTS[:WORDS_PER_SENTENCE]
    assert find_unaccepted_segments(aligned) == []


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(
                [*SENTENCES[:3], "", "[noise]", "a", SENTENCES[0] * 30, " ".join(SENTENCES[:20])]
            ),
            st.floats(0, 110),
            st.floats(0, 40),
        ),
        max_size=4,
    ),
    st.booleans(),
)
def test_any_input_keeps_its_text_and_gets_monotonic_times(cues, is_timed):
    segments = [
        make_segment(text, start, start + duration)
        for text, start, duration in sorted(cues, key=lambda cue: cue[1])
    ]
    aligned = align_segments(segments, is_timed)
    assert [segment.text for segment in aligned.segments] == [segment.text for segment in segments]
    boundaries = [time for word in aligned.iter_words() for time in (word.start, word.end)]
    assert all(
        0 <= earlier <= later for earlier, later in pairwise([*boundaries, EMISSIONS.duration])
    )


def test_trained_model_aligns_untimed_sentences_to_their_cues(
    demo_emissions, reference_transcript, english_lexicon
):
    cues = reference_transcript.segments
    untimed = Transcript(tuple(replace(cue, start=0, end=0) for cue in cues), timed=False)
    aligned = align_transcript(demo_emissions, untimed, english_lexicon, ignore_progress)
    for segment, cue in zip(aligned.segments, cues, strict=True):
        assert cue.start - 0.2 < segment.start < cue.start + 0.4
        assert cue.end - 0.5 < segment.end < cue.end + 0.2


def test_wrong_cue_times_leave_no_overlap_and_nothing_past_the_end():
    cues = [
        make_segment(sentence, start + 0.6, start + 3.5)
        for sentence, start in zip(SENTENCES, WORD_STARTS[::WORDS_PER_SENTENCE], strict=True)
    ]
    segments = align_segments(cues).segments
    assert get_word_starts(segments) == WORD_STARTS
    assert all(left.end <= right.start for left, right in pairwise(segments))
    assert segments[-1].end <= EMISSIONS.duration


def test_mistyped_end_time_does_not_overlap_the_next_speaker():
    cues = [make_segment(SENTENCES[0], 0.3, 25, "A"), make_segment(SENTENCES[1], 2.7, 4.8, "B")]
    first_segment, second_segment = align_segments(cues).segments
    assert first_segment.end == 2.32 < second_segment.start
