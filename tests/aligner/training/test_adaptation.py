from dataclasses import replace

import numpy as np

from aligner.progress import ignore_progress
from aligner.training.adaptation import adapt_timing_head
from tests.tiny_aligner import TINY_TRAINING_CONFIG


def test_adaptation_changes_only_the_timing_head(
    bootstrap_model, english_lexicon, demo_audio, reference_transcript
):
    transcript = replace(reference_transcript, segments=reference_transcript.segments[:5])
    adapted_model = adapt_timing_head(
        bootstrap_model,
        [(demo_audio, transcript)],
        english_lexicon,
        replace(TINY_TRAINING_CONFIG, effort=0.15),
        ignore_progress,
    )
    changed_heads = {
        key.partition(".")[0]
        for key, weights in adapted_model.weights.items()
        if not np.array_equal(weights, bootstrap_model.weights[key])
    }
    assert changed_heads == {"timing"}
    assert adapted_model.version != bootstrap_model.version
