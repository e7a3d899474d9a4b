"""Trains the shipped English bootstrap model: `python -m benchmarks.fitting.bootstrap`."""

import numpy as np

from aligner.progress import ignore_progress
from aligner.training.bootstrap import SHIPPED_LANGUAGE_CODE, SHIPPED_MODEL_DIRECTORY
from aligner.training.config import TrainingConfig
from aligner.training.trainer import train_bootstrap_model
from lexicon import languages


def main() -> None:
    language = languages.load(SHIPPED_LANGUAGE_CODE)
    model = train_bootstrap_model(language, TrainingConfig(), ignore_progress)
    weights = {name: array.astype(np.float16) for name, array in model.weights.items()}
    model.replace_weights(weights, model.report).save(SHIPPED_MODEL_DIRECTORY)


if __name__ == "__main__":
    main()
