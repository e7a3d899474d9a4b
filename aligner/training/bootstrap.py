"""A language's bootstrap model. Importing this module does not load torch."""

from pathlib import Path

from aligner.checkpoint import AlignerModel
from aligner.training.config import TrainingConfig
from audio.types import ProgressCallback
from lexicon.base import Language

# The demo is English, and should not wait for training.
SHIPPED_LANGUAGE_CODE = "en"
SHIPPED_MODEL_DIRECTORY = Path(__file__).with_name("english")


def create_bootstrap_model(
    language: Language, config: TrainingConfig, progress: ProgressCallback
) -> AlignerModel:
    """Return the shipped model if it was trained with these arguments, and otherwise train one."""
    if language.code == SHIPPED_LANGUAGE_CODE and config == TrainingConfig():
        model = AlignerModel.load(SHIPPED_MODEL_DIRECTORY)
        if model.inventory == language.inventory:
            return model
    from aligner.training.trainer import train_bootstrap_model

    return train_bootstrap_model(language, config, progress)
