"""`python -m benchmarks.speakers.fitting` fits the projection of the speaker embeddings.

It reads only `english/calls/train` and `czech/train`, and writes PROJECTION_PATH.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file

from aligner.acoustic.block_cache import set_feature_cache
from aligner.array_types import Float32Array, Float64Array
from aligner.frames import FRAMES_PER_SECOND
from aligner.progress import ignore_progress
from benchmarks.harness.corpora import CALLS, CZECH
from benchmarks.harness.models import FEATURE_CACHE, load_audio
from recognizer.diarization.assignment import SpeakerTimeline
from recognizer.diarization.embeddings import (
    ENCODER_WIDTH,
    PROJECTION_PATH,
    compute_chunk_features,
)
from recognizer.diarization.frames import compute_durations, split_into_chunks
from recognizer.diarization.segmentation import detect_activity
from timedtext.formats.registry import read_transcript

EMBEDDING_WIDTH = 256
MIN_CHUNK_SECONDS, MIN_CHUNK_COUNT = 0.3, 4
# The fractions of a chunk that its speaker's turns must cover, and that others' turns may cover.
MIN_COVERAGE, MAX_OTHER_COVERAGE = 0.7, 0.05
# The scale of the log-mels, relative to that of the encoder output.
MEL_WEIGHT = 3.0
# This fraction of the mean within-speaker variance is added to the variance of each direction.
SHRINKAGE = 0.3
# A direction in which the training speakers do not differ keeps the first weight, since other
# speakers may. The weight grows by up to 1 with the between-speaker variance, half at the second.
MIN_DIRECTION_WEIGHT, HALF_WEIGHT_VARIANCE = 0.3, 3.0


class Voice(NamedTuple):
    """One speaker's chunks in one recording."""

    name: str
    # Shape (chunk_count, feature_count).
    features: Float32Array
    seconds: Float64Array

    def compute_mean(self) -> Float64Array:
        return np.asarray(np.average(self.features, 0, self.seconds))


def extract_voices(path: Path) -> Iterator[Voice]:
    """Yield the voices of a recording, according to the .vtt file beside it."""
    audio = load_audio(path)
    speaker_counts, is_change = detect_activity(audio, ignore_progress)
    chunks = split_into_chunks(speaker_counts == 1, is_change)
    features = compute_chunk_features(audio, chunks, ignore_progress)
    seconds = compute_durations(chunks)
    timeline = SpeakerTimeline(read_transcript(path.with_suffix(".vtt")).segments)
    coverage = timeline.compute_spoken_seconds(chunks / FRAMES_PER_SECOND) / seconds[:, None]
    for name, own_coverage in zip(timeline.speakers, coverage.T, strict=True):
        is_selected = (
            (own_coverage > MIN_COVERAGE)
            & (coverage.sum(axis=1) - own_coverage < MAX_OTHER_COVERAGE)
            & (seconds >= MIN_CHUNK_SECONDS)
        )
        if is_selected.sum() >= MIN_CHUNK_COUNT:
            yield Voice(name, features[is_selected], seconds[is_selected])


def fit_projection(recordings: Sequence[Sequence[Voice]]) -> dict[str, np.ndarray]:
    """Return `mean` and `matrix`: a regularized linear discriminant analysis."""
    voices = [voice for recording in recordings for voice in recording]
    features = np.concatenate([voice.features for voice in voices])
    encoder_scales, mel_scales = np.split(features.std(axis=0), [ENCODER_WIDTH])
    scales = np.repeat(
        [1 / encoder_scales.mean(), MEL_WEIGHT / mel_scales.mean()],
        [len(encoder_scales), len(mel_scales)],
    )
    # Each residual is scaled to that of a one-second chunk.
    residuals = np.concatenate(
        [(v.features - v.compute_mean()) * np.sqrt(v.seconds)[:, None] for v in voices]
    )
    variances, directions = _compute_principal_axes(residuals * scales)
    matrix = scales[:, None] * directions / np.sqrt(variances + SHRINKAGE * variances.mean())

    means = [np.stack([v.compute_mean() for v in group]) for group in recordings if len(group) > 1]
    differences = np.concatenate([group - group.mean(axis=0) for group in means])
    variances, directions = _compute_principal_axes(differences @ matrix)
    weights = MIN_DIRECTION_WEIGHT + variances / (variances + HALF_WEIGHT_VARIANCE)
    matrix = matrix @ directions * np.sqrt(weights)
    matrix /= np.sqrt(np.square(residuals @ matrix).sum(axis=1).mean())

    mean = features.mean(axis=0)
    _, directions = _compute_principal_axes((features - mean) @ matrix)
    matrix = matrix @ directions[:, -EMBEDDING_WIDTH:]
    return {"mean": mean.astype(np.float32), "matrix": np.ascontiguousarray(matrix, np.float16)}


def _compute_principal_axes(rows: Float64Array) -> tuple[Float64Array, Float64Array]:
    """Return the second moments of `rows` in ascending order, and their directions as columns."""
    variances, directions = np.linalg.eigh(rows.T @ rows / len(rows))
    return variances.clip(min=0), directions


if __name__ == "__main__":
    set_feature_cache(FEATURE_CACHE)
    paths = [*CALLS.list_recordings("train"), *CZECH.list_recordings("train")]
    save_file(fit_projection([list(extract_voices(path)) for path in paths]), PROJECTION_PATH)
