"""`python -m benchmarks.fitting.confidence` prints the weights of the word confidence model.

They belong in aligner/verification/confidence.py. They are fitted on two recognizers' drafts of a
czech/train recording, verified by heads that were not trained on the same speech.
"""

from dataclasses import replace

import numpy as np

from aligner.array_types import Float32Array
from aligner.tokenization import build_tokens
from aligner.types import Passage
from aligner.verification.classifier import compute_error_logits
from aligner.verification.confidence import build_confidence_features
from aligner.verification.verifier import analyze_passage
from benchmarks.fitting.optimization import fit_logistic_regression
from benchmarks.harness.corpora import CZECH
from benchmarks.harness.drafts import PARAKEET, SMALL, load_draft
from benchmarks.harness.models import (
    CZECH_TRAIN_DIRECTORY,
    build_cached_emissions,
    load_bootstrap_model,
    load_lexicon,
    load_self_trained_model,
    match_words,
    read_manual_transcript,
)
from timedtext.records import Transcript

AUDIO_PATH = CZECH_TRAIN_DIRECTORY / "train-5.opus"


def build_training_data(draft: Transcript) -> tuple[Float32Array, list[bool]]:
    """Return features of shape (word_count, feature_count), and whether each word is correct."""
    reference = list(read_manual_transcript(AUDIO_PATH.with_suffix(".vtt")).iter_words())
    correct_indexes = {index for index, _ in match_words(list(draft.iter_words()), reference)}
    feature_blocks, labels = [], list[bool]()
    self_trained_model = load_self_trained_model("cs", CZECH.list_recordings("train", "*-[35]"))
    models = [load_bootstrap_model("cs"), self_trained_model]
    for model in (*models, *(replace(model, transducer="") for model in models)):
        emissions, word_offset = build_cached_emissions(model, AUDIO_PATH), 0
        for segment in draft.segments:
            words = segment.words
            passage = Passage(segment.start, segment.end, build_tokens(words, load_lexicon("cs")))
            if words and (analysis := analyze_passage(emissions, passage, exact=False)):
                logits = compute_error_logits(analysis.features).words
                feature_blocks.append(build_confidence_features(words, logits, analysis.features))
                labels += (word_offset + index in correct_indexes for index in range(len(words)))
            word_offset += len(words)
    return np.concatenate(feature_blocks), labels


def main() -> None:
    datasets = [build_training_data(load_draft(name, AUDIO_PATH)) for name in (SMALL, PARAKEET)]
    features = np.concatenate([rows for rows, _ in datasets])
    labels = [label for _, draft_labels in datasets for label in draft_labels]
    print("WEIGHTS_WITH_RECOGNIZER =", fit_logistic_regression(features, labels))
    # The last feature is the recognizer's confidence.
    features[:, -1] = 0
    print("WEIGHTS_WITHOUT_RECOGNIZER =", fit_logistic_regression(features, labels))


if __name__ == "__main__":
    main()
