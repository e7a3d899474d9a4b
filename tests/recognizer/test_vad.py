from itertools import pairwise

import numpy as np
import pytest

from aligner.progress import ignore_progress
from audio.decode import SAMPLE_RATE
from audio.source import InMemoryAudio
from recognizer.vad import (
    BLOCK_SECONDS,
    MAX_SEGMENT_SECONDS,
    MIN_SEGMENT_SECONDS,
    SpeechRegion,
    build_empty_segments,
    detect_speech,
    segment_at_pauses,
)


def get_durations(segments):
    return np.array([segment.end - segment.start for segment in segments])


@pytest.mark.parametrize("block_seconds", [BLOCK_SECONDS, 31.0])
def test_segments_cover_all_speech_within_the_duration_limits(
    demo_audio, reference_segments, monkeypatch, block_seconds
):
    monkeypatch.setattr("recognizer.vad.BLOCK_SECONDS", block_seconds)
    segments = segment_at_pauses(demo_audio).segments
    assert not any(segment.words for segment in segments)
    assert all(left.end <= right.start for left, right in pairwise(segments))
    durations = get_durations(segments)
    assert durations.max() <= MAX_SEGMENT_SECONDS
    assert (durations >= MIN_SEGMENT_SECONDS).mean() > 0.9
    for reference in reference_segments:
        covered_seconds = sum(
            max(min(segment.end, reference.end) - max(segment.start, reference.start), 0)
            for segment in segments
        )
        assert covered_seconds > reference.end - reference.start - 0.25
    reference_ends = np.array([reference.end for reference in reference_segments])
    assert np.mean([abs(reference_ends - segment.end).min() < 0.4 for segment in segments]) > 0.85


def test_speech_without_pauses_is_split(demo_audio):
    regions = sorted(detect_speech(demo_audio, ignore_progress), key=lambda region: region.seconds)
    samples = np.tile(demo_audio.read(regions[-1].start + 0.3, regions[-1].end - 0.4), 10)
    durations = get_durations(segment_at_pauses(InMemoryAudio(samples)).segments)
    assert durations.max() <= MAX_SEGMENT_SECONDS + 0.05
    assert durations.sum() == pytest.approx(len(samples) / SAMPLE_RATE, abs=0.5)


def test_long_recording_is_read_one_block_at_a_time():
    read_durations, fractions = [], []

    class SpyAudio(InMemoryAudio):
        def read(self, start, end):
            read_durations.append(end - start)
            return super().read(start, end)

    audio = SpyAudio(np.zeros(400 * SAMPLE_RATE, np.float32))
    assert not segment_at_pauses(audio, fractions.append).segments
    assert max(read_durations) <= BLOCK_SECONDS
    assert len(fractions) > 2 and fractions == sorted(fractions) and fractions[-1] == 1


def test_short_region_merges_with_its_neighbor_except_across_a_long_pause():
    regions = [SpeechRegion(*times) for times in [(0, 1), (1.5, 5), (5.5, 9), (11, 12)]]
    segments = build_empty_segments(regions)
    assert [(segment.start, segment.end) for segment in segments] == [(0, 5), (5.5, 9), (11, 12)]
