"""Groups chunks by speaker, and estimates the number of speakers.

The chunks are first divided into more clusters than there can be speakers. Pairs of clusters are
then merged until every pair differs enough, by its embeddings and to the segmentation model.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from aligner.array_types import Float32Array, Float64Array, Int64Array
from recognizer.diarization.frames import FrameRanges, compute_durations
from recognizer.diarization.viterbi import find_cheapest_labels

# Above this many chunks, k-means precedes the agglomeration, whose time is cubic.
MAX_AGGLOMERATION_SIZE = 300
KMEANS_ITERATION_COUNT = 3
# A shorter chunk gets a speaker, but does not take part in the clustering.
MIN_CHUNK_SECONDS = 0.4
# The initial number of clusters is this factor times the square root of the speech in seconds.
INITIAL_COUNT_FACTOR, MAX_INITIAL_COUNT = 0.9, 40
# A cluster with less speech is no speaker: the fraction applies between the two durations.
MIN_SPEAKER_FRACTION, MIN_SPEAKER_SECONDS_RANGE = 0.01, (2.5, 10.0)
# Two clusters are one speaker if distance + COMPARISON_WEIGHT * comparison is below the threshold.
# One voice varies more in a long recording, so the threshold rises between two amounts of speech.
COMPARISON_WEIGHT, MERGE_THRESHOLDS, THRESHOLD_SPEECH_SECONDS = 1.0, (0.45, 0.7), (40, 100)
# Clustering selects extreme chunks, so a centroid's error exceeds that of a random sample.
SAMPLING_FACTOR = 4.0
# One speaker's embeddings also change with the room or the microphone. Unlike the speakers of a
# conversation, such clusters rarely alternate, and they are merged if the comparison is low.
MAX_CONDITION_DISTANCE, MAX_CONDITION_ALTERNATION_RATE, MAX_CONDITION_COMPARISON = 4.0, 0.25, 0.2
# A channel rarely has a second speaker, so that takes a higher score and more speech.
CHANNEL_MERGE_THRESHOLD, MIN_CHANNEL_SPEAKER_SECONDS = 2.0, 10.0
# In the unit of `_compute_costs`: the cost of a speaker change with no pause, and the pause that
# reduces it by a factor of e.
CHANGE_COST, CHANGE_DECAY_SECONDS = 0.5, 0.5

# Returns how different the speakers of two sets of chunks are, from 0 to 1.
type VoiceComparison = Callable[[FrameRanges, FrameRanges], float]
# The indices of a cluster's chunks.
type Cluster = tuple[int, ...]


@dataclass(frozen=True)
class ChunkSet:
    """Disjoint chunks of one speaker each."""

    ranges: FrameRanges
    # Shape (chunk_count, embedding_width).
    embeddings: Float32Array
    # Shape (chunk_count,). Chunks of different channels have different speakers.
    channels: Int64Array

    @cached_property
    def seconds(self) -> Float64Array:
        return compute_durations(self.ranges)


def cluster_chunks(
    chunks: ChunkSet, compare_voices: VoiceComparison, speaker_count: int | None = None
) -> Int64Array:
    """Return each chunk's speaker index. `speaker_count` replaces the estimate if given."""
    clusters = []
    for channel in np.unique(chunks.channels):
        indices = np.flatnonzero(chunks.channels == channel)
        long_indices = indices[chunks.seconds[indices] >= MIN_CHUNK_SECONDS]
        indices = long_indices if len(long_indices) else indices
        clusters += _build_initial_clusters(chunks, indices, speaker_count or 1)
    clusters = _merge_clusters(chunks, clusters, compare_voices, speaker_count)
    return _decode_speakers(chunks, clusters)


def _build_initial_clusters(chunks: ChunkSet, indices: Int64Array, min_count: int) -> list[Cluster]:
    """Cluster the chunks `indices` by Ward's criterion, weighted by duration."""
    embeddings, seconds = chunks.embeddings[indices], chunks.seconds[indices]
    labels = np.arange(len(indices))
    if len(indices) > MAX_AGGLOMERATION_SIZE:
        centroids = embeddings[np.linspace(0, len(indices) - 1, MAX_AGGLOMERATION_SIZE, dtype=int)]
        for _ in range(KMEANS_ITERATION_COUNT):
            nearest_indices = compute_squared_distances(embeddings, centroids).argmin(axis=1)
            labels = np.unique(nearest_indices, return_inverse=True)[1]
            centroids = _compute_label_means(embeddings, seconds, labels)
    count = min(round(INITIAL_COUNT_FACTOR * np.sqrt(seconds.sum())), MAX_INITIAL_COUNT)
    centroids = _compute_label_means(embeddings, seconds, labels)
    weights = np.bincount(labels, seconds)
    while len(weights) > max(count, 2 * min_count):
        costs = compute_squared_distances(centroids, centroids)
        costs /= np.add.outer(1 / weights, 1 / weights)
        np.fill_diagonal(costs, np.inf)
        kept, removed = pair = sorted(np.unravel_index(costs.argmin(), costs.shape))
        centroids[kept] = np.average(centroids[pair], 0, weights[pair])
        weights[kept] += weights[removed]
        centroids, weights = np.delete(centroids, removed, 0), np.delete(weights, removed)
        labels[labels == removed] = kept
        labels[labels > removed] -= 1
    return [tuple(indices[labels == label].tolist()) for label in range(len(weights))]


def _merge_clusters(
    chunks: ChunkSet,
    clusters: list[Cluster],
    compare_voices: VoiceComparison,
    speaker_count: int | None,
) -> list[Cluster]:
    seconds, has_channels = chunks.seconds, len(np.unique(chunks.channels)) > 1
    threshold = float(np.interp(seconds.sum(), THRESHOLD_SPEECH_SECONDS, MERGE_THRESHOLDS))
    threshold = CHANNEL_MERGE_THRESHOLD if has_channels else threshold
    variance = _estimate_variance(chunks, clusters)

    @cache
    def compute_moments(cluster: Cluster) -> tuple[Float64Array, float]:
        return _compute_centroid(chunks, cluster), seconds[list(cluster)].sum()

    @cache
    def compute_distance(first: Cluster, second: Cluster) -> float:
        """Return the squared distance of the centroids, less the part that sampling explains."""
        first_mean, first_seconds = compute_moments(first)
        second_mean, second_seconds = compute_moments(second)
        distance = np.square(first_mean - second_mean).sum() / variance
        return float(distance - SAMPLING_FACTOR * (1 / first_seconds + 1 / second_seconds))

    @cache
    def compare_clusters(first: Cluster, second: Cluster) -> float:
        return compare_voices(chunks.ranges[list(first)], chunks.ranges[list(second)])

    def is_one_speaker(first: Cluster, second: Cluster) -> bool:
        distance = compute_distance(first, second)
        if (
            distance < threshold
            and distance + COMPARISON_WEIGHT * compare_clusters(first, second) < threshold
        ):
            return True
        return (
            distance < MAX_CONDITION_DISTANCE
            and _compute_alternation_rate(chunks, first, second) < MAX_CONDITION_ALTERNATION_RATE
            and compare_clusters(first, second) < MAX_CONDITION_COMPARISON
        )

    def merge_nearest_pairs(should_merge: Callable[[Cluster, Cluster], bool]) -> None:
        while len(clusters) > (speaker_count or 1):
            pairs = [
                (first, second)
                for first, second in combinations(clusters, 2)
                if chunks.channels[first[0]] == chunks.channels[second[0]]
            ]
            pairs.sort(key=lambda pair: compute_distance(*pair))
            if not (pair := next((pair for pair in pairs if should_merge(*pair)), None)):
                return
            clusters[:] = [*(other for other in clusters if other not in pair), pair[0] + pair[1]]

    merge_nearest_pairs(is_one_speaker)
    min_seconds = float(np.clip(MIN_SPEAKER_FRACTION * seconds.sum(), *MIN_SPEAKER_SECONDS_RANGE))
    min_seconds = MIN_CHANNEL_SPEAKER_SECONDS if has_channels else min_seconds
    for cluster in sorted(clusters, key=lambda cluster: compute_moments(cluster)[1]):
        channels = [chunks.channels[other[0]] for other in clusters]
        is_removable = channels.count(chunks.channels[cluster[0]]) > 1
        is_small = compute_moments(cluster)[1] < min_seconds
        if is_small and is_removable and len(clusters) > (speaker_count or 1):
            clusters.remove(cluster)
    if speaker_count:
        merge_nearest_pairs(lambda first, second: True)
    return clusters


def _compute_alternation_rate(chunks: ChunkSet, first: Cluster, second: Cluster) -> float:
    """Return the number of switches between two clusters, per second of the smaller one."""
    is_first = np.argsort(first + second) < len(first)
    seconds = min(chunks.seconds[list(cluster)].sum() for cluster in (first, second))
    return float(np.count_nonzero(np.diff(is_first)) / seconds)


def _decode_speakers(chunks: ChunkSet, clusters: list[Cluster]) -> Int64Array:
    """Return each chunk's cluster by Viterbi decoding. A change is cheaper after a pause."""
    pauses = compute_durations(np.column_stack([chunks.ranges[:-1, 1], chunks.ranges[1:, 0]]))
    change_costs = CHANGE_COST * np.exp(-pauses / CHANGE_DECAY_SECONDS)
    return find_cheapest_labels(_compute_costs(chunks, clusters), change_costs)


def _compute_costs(chunks: ChunkSet, clusters: list[Cluster]) -> Float64Array:
    """Return shape (chunk_count, cluster_count): squared distances, in units of their variance."""
    centroids = np.stack([_compute_centroid(chunks, cluster) for cluster in clusters])
    costs = compute_squared_distances(chunks.embeddings, centroids) * chunks.seconds[:, None]
    is_same_channel = chunks.channels[:, None] == [chunks.channels[each[0]] for each in clusters]
    return np.where(is_same_channel, costs / _estimate_variance(chunks, clusters), np.inf)


def _estimate_variance(chunks: ChunkSet, clusters: list[Cluster]) -> float:
    """Return the expected squared distance of a one-second chunk from its cluster's centroid."""
    # The projection is scaled to a variance of 1, which is the prior, with the weight of one chunk.
    total, degrees_of_freedom = 1.0, 1
    for cluster in clusters:
        residuals = chunks.embeddings[list(cluster)] - _compute_centroid(chunks, cluster)
        total += chunks.seconds[list(cluster)] @ np.square(residuals).sum(axis=1)
        degrees_of_freedom += len(cluster) - 1
    return total / degrees_of_freedom


def _compute_centroid(chunks: ChunkSet, cluster: Cluster) -> Float64Array:
    indices = list(cluster)
    return np.asarray(np.average(chunks.embeddings[indices], 0, chunks.seconds[indices]))


def _compute_label_means(
    embeddings: Float32Array, weights: Float64Array, labels: Int64Array
) -> np.ndarray:
    sums = np.zeros((labels.max() + 1, embeddings.shape[1]), np.float32)
    np.add.at(sums, labels, embeddings * weights[:, None].astype(np.float32))
    return np.asarray(sums / np.bincount(labels, weights)[:, None], np.float32)


def compute_squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    norms = np.add.outer(np.square(first).sum(axis=1), np.square(second).sum(axis=1))
    return np.asarray(norms - 2 * first @ second.T)
