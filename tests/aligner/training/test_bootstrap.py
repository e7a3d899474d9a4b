from unittest.mock import Mock

import pytest

from aligner.progress import ignore_progress
from aligner.training.bootstrap import create_bootstrap_model
from aligner.training.config import TrainingConfig
from lexicon.languages import load


@pytest.fixture
def trainer(monkeypatch):
    trainer = Mock()
    monkeypatch.setattr("aligner.training.trainer.train_bootstrap_model", trainer)
    return trainer


def test_shipped_model_matches_the_english_inventory(trainer):
    model = create_bootstrap_model(load("en"), TrainingConfig(), ignore_progress)
    assert (model.encoder, model.inventory) == (TrainingConfig().encoder, load("en").inventory)
    trainer.assert_not_called()


@pytest.mark.parametrize(
    ("code", "config"), [("cs", TrainingConfig()), ("en", TrainingConfig("openai/whisper-base"))]
)
def test_another_language_or_encoder_is_trained(trainer, code, config):
    assert create_bootstrap_model(load(code), config, ignore_progress) is trainer.return_value
