"""Storing model files, and numbering and activating model versions."""

import uuid
from collections.abc import Callable
from pathlib import Path

from django.db import transaction
from django.db.models import Max

from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.corpus.services.row_locks import lock_collection
from transcribe.model_registry.inference.emissions import load_version_model
from transcribe.model_registry.models import AlignerVersion, TrainedVersion

# Writes a model's files into the directory that it is given.
type ModelWriter = Callable[[Path], None]


def generate_storage_prefix(collection: Collection, parent_prefix: str) -> str:
    return f"{parent_prefix}/{collection.pk}-{uuid.uuid4().hex[:12]}"


def store_new_model(collection: Collection, parent_prefix: str, write_model: ModelWriter) -> str:
    """Store a model under a new unique storage prefix, and return that prefix."""
    storage_prefix = generate_storage_prefix(collection, parent_prefix)
    store_model_directory(write_model, storage_prefix)
    return storage_prefix


def store_model_directory(write_model: ModelWriter, storage_prefix: str) -> None:
    def write_directory(directory: Path) -> None:
        directory.mkdir()
        write_model(directory)

    file_storage.write_entry(storage_prefix, write_directory)


@transaction.atomic
def save_new_version(version: TrainedVersion) -> None:
    """Save `version` with the collection's next version number."""
    lock_collection(version.collection_id)
    versions = type(version).objects.filter(collection=version.collection_id)
    version.number = (versions.aggregate(max_number=Max("number"))["max_number"] or 0) + 1
    version.save()


@transaction.atomic
def activate_version(version: TrainedVersion) -> None:
    """Make `version` the only active one of its type in its collection.

    A pretrained recognizer has no row, so activating it only deactivates the others.
    """
    lock_collection(version.collection_id)
    versions = type(version).objects.filter(collection=version.collection_id)
    if isinstance(version, AlignerVersion):
        _require_current_inventory(version)
    versions.update(active=False)
    versions.filter(pk=version.pk).update(active=True)


def _require_current_inventory(version: AlignerVersion) -> None:
    """Only a letter table's inventory can change."""
    collection = Collection.objects.get(pk=version.collection_id)
    if collection.letters and (
        load_version_model(version).inventory != load_collection_language(collection).inventory
    ):
        raise ServiceError("This aligner has other phones than the collection's letter table.")
