"""The bootstrap aligner, which is trained on synthetic speech and shared within a language.

torch is imported only if the model has to be trained.
"""

import hashlib

from django.conf import settings

from aligner.checkpoint import AlignerModel
from aligner.training.bootstrap import create_bootstrap_model
from aligner.training.config import TrainingConfig
from lexicon import languages
from transcribe.core.locks import hold_site_lock
from transcribe.core.storage import file_storage
from transcribe.corpus.models.collection import Collection
from transcribe.jobs.models import JobStep
from transcribe.jobs.progress import StartStepCallback
from transcribe.model_registry.inference.emissions import (
    load_aligner_checkpoint,
    load_version_model,
)
from transcribe.model_registry.inference.encoders import get_verifying_transducer, require_encoder
from transcribe.model_registry.selectors import get_active_aligner
from transcribe.model_registry.services.versions import store_model_directory


def build_training_config(encoder: str) -> TrainingConfig:
    return TrainingConfig(encoder, settings.TRAINING_EFFORT)


def get_bootstrap_storage_prefix(
    language_code: str, letters: str = "", like: str = "", encoder: str = ""
) -> str:
    """Return the storage prefix of a bootstrap aligner. `encoder` defaults to the site's.

    Existing sites find their model by this prefix, so the hashed text must not change.
    """
    encoder = encoder or settings.ENCODER
    config_text = repr((letters, like, encoder, settings.TRAINING_EFFORT))
    digest = hashlib.sha256(config_text.encode()).hexdigest()
    return f"aligners/starter-{language_code}-{digest[:12]}"


def ensure_bootstrap_model(
    language_code: str, letters: str, like: str, start_step: StartStepCallback, encoder: str = ""
) -> str:
    """Train the language's bootstrap aligner unless it is stored. Return its storage prefix."""
    encoder = encoder or settings.ENCODER
    storage_prefix = get_bootstrap_storage_prefix(language_code, letters, like, encoder)
    if file_storage.has_entry(storage_prefix):
        return storage_prefix
    progress = start_step(JobStep.BOOTSTRAP)
    with hold_site_lock(storage_prefix):
        # Another process may have trained it while this one waited for the lock.
        if not file_storage.has_entry(storage_prefix):
            require_encoder(encoder)
            language = languages.load(language_code, letters, like)
            model = create_bootstrap_model(language, build_training_config(encoder), progress)
            store_model_directory(model.save, storage_prefix)
    return storage_prefix


def ensure_collection_bootstrap_model(
    collection: Collection, start_step: StartStepCallback, encoder: str = ""
) -> str:
    return ensure_bootstrap_model(
        collection.language, collection.letters, collection.like, start_step, encoder
    )


def load_current_aligner(collection: Collection, start_step: StartStepCallback) -> AlignerModel:
    """Load the active aligner, or else the bootstrap one, without adding a version row."""
    if version := get_active_aligner(collection):
        return load_version_model(version, collection.strictness)
    storage_prefix = ensure_collection_bootstrap_model(collection, start_step)
    transducer = get_verifying_transducer(collection.language)
    return load_aligner_checkpoint(storage_prefix, collection.strictness, transducer)
