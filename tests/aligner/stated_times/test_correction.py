from dataclasses import replace

import pytest

from aligner.alignment.time_adjustment import interpolate_word_times
from aligner.progress import ignore_progress
from aligner.stated_times.clipping import clip_transcript
from aligner.stated_times.correction import correct_stated_times
from tests.aligner.synthetic_emissions import synthesize_emissions
from tests.aligner.test_transcript import (
    EMISSIONS,
    SCRIPT,
    SENTENCES,
    WORD_STARTS,
    WORDS_PER_SENTENCE,
    SpellingLexicon,
    make_segment,
)
from timedtext.exceptions import DoslovaError
from timedtext.records import Annotation, Segment, Tier, Transcript, Word
from timedtext.report import describe_omission

SENTENCE_STARTS = WORD_STARTS[::WORDS_PER_SENTENCE]
SENTENCE_SECONDS = 1.92


def build_cues(distort=lambda time: time, lead=0.0, tail=0.0, sentences=SENTENCES):
    segments = []
    for sentence, time in zip(sentences, SENTENCE_STARTS, strict=True):
        start, end = distort(time) - lead, distort(time + SENTENCE_SECONDS) + tail
        segment = make_segment(sentence, start, end)
        segments.append(replace(segment, words=interpolate_word_times(segment.words, start, end)))
    return Transcript(tuple(segments))


def correct_times(transcript, source=EMISSIONS):
    return correct_stated_times([source], transcript, SpellingLexicon(), ignore_progress)


@pytest.mark.parametrize(
    ("offset", "rate", "expected_note"),
    [
        (0.6, 1, "0.6 s late"),
        (7, 1, "7.0 s late"),
        (-0.4, 1, "0.4 s early"),
        (36000, 1, "36000.0 s late"),
        (0, 25 / 23.976, "-4.1 s at the end"),
        (2, 44.1 / 48, "-2.0 s at the start"),
    ],
)
def test_offset_and_drift_are_corrected_and_reported(offset, rate, expected_note):
    transcript = build_cues(lambda time: rate * time + offset)
    last_cue = transcript.segments[-1]
    tier = Tier("English", (Annotation(last_cue.start, last_cue.end, "The end."),))
    corrected = correct_times(replace(transcript, tiers=(tier,)))
    starts = [segment.start for segment in corrected.segments]
    assert starts == pytest.approx(SENTENCE_STARTS, abs=0.02)
    assert corrected.tiers[0].annotations[0].start == starts[-1]
    [note] = corrected.notes
    assert expected_note in str(note)


@pytest.mark.parametrize(
    "transcript",
    [
        build_cues(),
        build_cues(lambda time: time + 0.2),
        build_cues(tail=0.48),
        build_cues(lead=0.4),
        build_cues(lambda time: time + 5, sentences=[sentence[::-1] for sentence in SENTENCES]),
    ],
    ids=["exact", "within tolerance", "late ends", "early starts", "another text"],
)
def test_times_are_left_alone_without_evidence_of_an_error(transcript):
    assert correct_times(transcript) is transcript


def test_text_that_is_spoken_twice_keeps_its_stated_times():
    transcript = build_cues()
    assert correct_times(transcript, synthesize_emissions(f"{SCRIPT} {SCRIPT}")) is transcript


def test_times_with_a_jump_are_discarded_unless_tiers_depend_on_them():
    transcript = build_cues(lambda time: time + 30 * (time > 58))
    corrected = correct_times(transcript)
    assert not corrected.timed and "aligned without them" in str(corrected.notes[0])
    corrected = correct_times(replace(transcript, tiers=(Tier("Notes", (Annotation(0, 1, "a"),)),)))
    assert corrected.timed and "They were kept" in str(corrected.notes[0])


def test_clipping_omits_only_the_text_outside_the_audio():
    timed_words = (Word("four", 9, 9.5), Word("five", 9.5, 10.2), Word("six", 10.2, 11))
    segments = (
        make_segment("zero", -3, -1),
        make_segment("one two", -0.5, 2),
        Segment(9, 11, timed_words),
        Segment(11, 12),
        make_segment("seven", 70, 71),
    )
    tier = Tier("English", (Annotation(0, 2, "1 2"), Annotation(70, 71, "7")))
    clipped = clip_transcript(Transcript(segments, tiers=(tier,)), 10)
    assert [(segment.start, segment.end, segment.text) for segment in clipped.segments] == [
        (0, 2, "one two"),
        (9, 10, "four five"),
    ]
    assert all(0 <= word.start <= word.end <= 10 for word in clipped.iter_words())
    assert [str(describe_omission(omission)) for omission in clipped.omissions] == [
        "Words before the start of the audio, left out (1): “zero”.",
        "Words after the audio's end at 0:10, left out (2, from 0:10): “six seven”.",
        "Annotations of other tiers outside the audio, left out (1).",
    ]


def test_transcript_with_no_text_inside_the_audio_is_rejected():
    with pytest.raises(DoslovaError, match="text at 1:10, but the audio ends at 0:10"):
        clip_transcript(Transcript((make_segment("seven", 70, 71),)), 10)
