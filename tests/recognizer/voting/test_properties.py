"""Invariants of voting on seeded random transcripts."""

import time
import tracemalloc
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from recognizer.voting.combination import combine_transcripts
from timedtext.formats.native import parse_native_json, render_native_json
from timedtext.records import Segment, Transcript, Word

SEEDS = range(60)
# Few and similar words, so that alignments are ambiguous.
SMALL_VOCABULARY = [
    "a",
    "an",
    "and",
    "in",
    "to",
    "into",
    "Paul",
    "2",
    "two",
    "20",
    "twenty",
    "[um]",
]


def generate_words(rng, count):
    return ["".join(rng.choices("abcdefghijklmnop", k=rng.randint(3, 8))) for _ in range(count)]


def corrupt_words(rng, words, vocabulary, error_rate):
    result = []
    for word in words:
        other = rng.choice(vocabulary)
        result += rng.choice([[], [other], [word, other]]) if rng.random() < error_rate else [word]
    return result or words


def build_transcript(rng, words, is_timed=None):
    """Return `words` with random segments, punctuation, speakers, times and confidences."""
    is_timed = rng.random() < 0.7 if is_timed is None else is_timed
    has_confidences, is_formatted = rng.random() < 0.7, rng.random() < 0.7
    speakers = rng.choice([[""], ["A", "B"]])
    segments, seconds, offset = [], 0.0, 0
    while offset < len(words):
        occurrences = words[offset : offset + rng.randint(1, 12)]
        offset += len(occurrences)
        if is_formatted:
            occurrences = [word + rng.choice(["", "", "", ","]) for word in occurrences]
            occurrences[0] = occurrences[0][0].upper() + occurrences[0][1:]
            occurrences[-1] = occurrences[-1].rstrip(",") + rng.choice(".?!")
        segment_words = []
        for occurrence in occurrences:
            start, seconds = seconds, round(seconds + is_timed * rng.uniform(0.2, 0.5), 2)
            confidence = rng.random() if has_confidences else None
            segment_words.append(
                Word(occurrence, start, seconds, confidence=confidence, timed=is_timed)
            )
        segments.append(
            Segment(segment_words[0].start, seconds, tuple(segment_words), rng.choice(speakers))
        )
    return Transcript(tuple(segments), "en", is_timed)


def generate_transcripts(rng, count):
    words = rng.choices(SMALL_VOCABULARY, k=rng.randint(1, 50))
    return [
        build_transcript(rng, corrupt_words(rng, words, SMALL_VOCABULARY, rng.random()))
        for _ in range(count)
    ]


def get_wordforms(transcript):
    return [word.wordform for word in transcript.iter_words()]


def clear_confidences(transcript):
    segments = (
        replace(segment, words=tuple(replace(word, confidence=None) for word in segment.words))
        for segment in transcript.segments
    )
    return replace(transcript, segments=tuple(segments))


@pytest.mark.parametrize("seed", SEEDS)
def test_identical_inputs_are_unchanged_except_for_confidences(seed):
    rng = Random(seed)
    [transcript] = generate_transcripts(rng, 1)
    combined = combine_transcripts([transcript] * rng.randint(2, 5))
    assert clear_confidences(combined) == clear_confidences(transcript)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_majority_of_equal_texts_always_wins(seed):
    rng = Random(seed)
    winner, *others = generate_transcripts(rng, rng.randint(2, 4))
    expected = get_wordforms(winner)
    transcripts = [*others, *(build_transcript(rng, expected) for _ in range(len(others) + 1))]
    rng.shuffle(transcripts)
    assert get_wordforms(combine_transcripts(transcripts)) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_isolated_errors_of_a_minority_are_removed(seed):
    rng = Random(seed)
    expected = generate_words(rng, 60)
    texts = [[] for _ in range(rng.randint(3, 6))]
    for index, word in enumerate(expected):
        wrong_index = rng.randrange(len(texts)) if index % 3 == 0 else None
        for system_index, text in enumerate(texts):
            text += corrupt_words(rng, [word], ["xyz"], system_index == wrong_index)
    transcripts = [build_transcript(rng, text) for text in texts]
    assert get_wordforms(combine_transcripts(transcripts)) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_the_output_is_a_valid_transcript_of_input_words(seed):
    rng = Random(seed)
    transcripts = generate_transcripts(rng, rng.randint(2, 5))
    combined = combine_transcripts(transcripts)
    words = list(combined.iter_words())
    assert set(get_wordforms(combined)) <= {
        form for item in transcripts for form in get_wordforms(item)
    }
    assert all(0 <= word.confidence <= 1 for word in words)
    assert combined.timed == any(transcript.timed for transcript in transcripts)
    assert all(left.start <= right.start for left, right in pairwise(combined.segments))
    # Only different speakers may overlap.
    for speaker in {segment.speaker for segment in combined.segments}:
        turns = [segment for segment in combined.segments if segment.speaker == speaker]
        speaker_words = (word for segment in turns for word in segment.words)
        assert all(left.end <= right.start for left, right in pairwise(speaker_words))
    for segment in combined.segments:
        assert all(
            0 <= segment.start <= word.start <= word.end <= segment.end for word in segment.words
        )
    assert get_wordforms(parse_native_json(render_native_json(combined))) == get_wordforms(combined)


@pytest.mark.parametrize("is_timed", [False, True])
def test_alignment_recovers_after_long_omissions(is_timed):
    rng = Random(0)
    expected = generate_words(rng, 9000)
    complete = build_transcript(rng, expected, is_timed)
    segments, third = complete.segments, len(complete.segments) // 3
    transcripts = [
        replace(complete, segments=segments[:50] + segments[third:]),
        replace(complete, segments=segments[: third + 50] + segments[2 * third :]),
        replace(complete, segments=segments[: 2 * third + 50]),
    ]
    assert get_wordforms(combine_transcripts(transcripts)) == expected


@pytest.mark.verify
@pytest.mark.parametrize("kind", ["similar", "periodic", "unrelated"])
def test_time_and_memory_are_linear(kind):
    def measure_cost(word_count):
        rng = Random(0)
        vocabulary = generate_words(rng, 3000)
        period = 50 if kind == "periodic" else word_count
        words = rng.choices(vocabulary, k=period) * (word_count // period)
        texts = [
            generate_words(rng, word_count)
            if kind == "unrelated"
            else corrupt_words(rng, words, vocabulary, 0.15)
            for _ in range(2)
        ]
        transcripts = [build_transcript(Random(1), text, is_timed=False) for text in texts]
        combine_transcripts([replace(item, segments=item.segments[:1]) for item in transcripts])
        tracemalloc.start()
        start_time = time.process_time()
        combine_transcripts(transcripts)
        cost = time.process_time() - start_time, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return cost

    (short_seconds, short_bytes), (long_seconds, long_bytes) = map(measure_cost, (4000, 16_000))
    assert long_seconds < 7 * short_seconds
    assert long_bytes < 5 * short_bytes
