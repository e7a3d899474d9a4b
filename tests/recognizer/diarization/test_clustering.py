import numpy as np
import pytest

from recognizer.diarization.clustering import ChunkSet, cluster_chunks
from recognizer.diarization.matching import match_voices

WIDTH, CHUNK_FRAMES = 64, 50


def build_chunks(speakers, channels=0, squared_distance=3.0):
    """Return one-second chunks, a second apart, with unit noise around each speaker's mean."""
    noise = np.random.default_rng(0).normal(0, WIDTH**-0.5, (len(speakers), WIDTH))
    embeddings = noise + np.eye(WIDTH)[speakers] * np.sqrt(squared_distance / 2)
    starts = np.arange(len(speakers)) * 2 * CHUNK_FRAMES
    ranges = np.column_stack([starts, starts + CHUNK_FRAMES])
    return ChunkSet(ranges, embeddings.astype(np.float32), np.broadcast_to(channels, len(speakers)))


def compare_inconclusively(first, second):
    return 0.2


def is_same_partition(labels, speakers):
    return len(set(labels)) == len(set(speakers)) == len(set(zip(labels, speakers, strict=True)))


@pytest.mark.parametrize(("speaker_count", "chunk_count"), [(1, 1), (1, 60), (2, 40), (6, 900)])
def test_planted_speakers_are_recovered(speaker_count, chunk_count):
    speakers = np.arange(chunk_count) // 2 % speaker_count
    labels = cluster_chunks(build_chunks(speakers), compare_inconclusively)
    assert is_same_partition(labels, speakers)


@pytest.mark.parametrize("speaker_count", [1, 2, 4])
def test_hint_replaces_the_estimate(speaker_count):
    labels = cluster_chunks(build_chunks(np.arange(90) % 3), compare_inconclusively, speaker_count)
    assert len(set(labels)) == speaker_count


@pytest.mark.parametrize(("comparison", "expected_count"), [(0.0, 1), (0.9, 2)])
def test_consecutive_clusters_are_one_speaker_if_they_sound_the_same(comparison, expected_count):
    chunks = build_chunks(np.arange(60) // 30)

    def compare_voices(first, second):
        is_second_half = [ranges.mean() > chunks.ranges.mean() for ranges in (first, second)]
        return comparison if is_second_half[0] != is_second_half[1] else 0.0

    labels = cluster_chunks(chunks, compare_voices)
    assert len(set(labels)) == expected_count


def test_channels_separate_identical_voices_and_one_may_have_two_speakers():
    speakers = np.arange(90) % 3
    chunks = build_chunks(speakers // 2, channels=np.minimum(speakers, 1))
    assert is_same_partition(cluster_chunks(chunks, compare_inconclusively), speakers)


def test_voice_matches_only_a_near_candidate_and_only_once():
    queries = {"near": [0.1, 0], "nearby": [0.3, 0], "far": [5, 3]}
    candidates = {"Anna": [0, 0], "Petr": [5, 5]}
    assert match_voices(queries, candidates) == {"near": "Anna"}
