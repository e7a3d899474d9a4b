"""Recognizes a voice in another recording. It loads no model library."""

from collections.abc import Mapping

import numpy as np

from aligner.array_types import Float32Array
from recognizer.diarization.clustering import compute_squared_distances

# On the training calls, a third of same-speaker pairs are this near, and none of 813 other pairs.
MAX_SQUARED_DISTANCE = 0.5


def match_voices[Query, Candidate](
    queries: Mapping[Query, Float32Array], candidates: Mapping[Candidate, Float32Array]
) -> dict[Query, Candidate]:
    """Map each of `queries` to the nearest of `candidates`, if that is near enough.

    The values are mean embeddings. `queries` are different people, so a candidate matches only the
    query that is nearest to it.
    """
    if not queries or not candidates:
        return {}
    distances = compute_squared_distances(
        np.stack(list(queries.values())), np.stack(list(candidates.values()))
    )
    distances[distances > distances.min(axis=0)] = np.inf
    candidate_keys = list(candidates)
    return {
        key: candidate_keys[row.argmin()]
        for key, row in zip(queries, distances, strict=True)
        if row.min() <= MAX_SQUARED_DISTANCE
    }
