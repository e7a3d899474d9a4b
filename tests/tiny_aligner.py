"""Small trained aligners, cached on disk and shared by all tests until the code changes."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import torch

from aligner.progress import ignore_progress
from aligner.training.config import TrainingConfig
from aligner.training.trainer import train_bootstrap_model
from benchmarks.harness.models import get_or_create_artifact
from lexicon.languages import load

TINY_TRAINING_CONFIG = TrainingConfig(encoder="openai/whisper-base", effort=0.6)


def create_fresh_process_pool():
    """Return a pool of one new process, in which eSpeak's output is reproducible.

    eSpeak keeps state between calls, so its output would depend on which tests have run.
    """
    return ProcessPoolExecutor(1, get_context("spawn"))


def get_tiny_model_directory(language_code="en"):
    """Return the directory of the language's bootstrap model, training it if necessary."""

    def write_model(output_directory):
        with create_fresh_process_pool() as pool:
            pool.submit(_train_tiny_model, language_code, output_directory).result()

    return get_or_create_artifact(f"tiny-{language_code}", write_model)


def _train_tiny_model(language_code, output_directory):
    torch.set_num_threads(1)
    model = train_bootstrap_model(load(language_code), TINY_TRAINING_CONFIG, ignore_progress)
    model.save(output_directory)
