"""Looks up a model version by the parts of its URL."""

from typing import Literal

from django.shortcuts import get_object_or_404

from transcribe.corpus.models.collection import Collection
from transcribe.model_registry.models import TrainedVersion

# The name of a collection's reverse relation to its versions.
type VersionRelation = Literal["aligners", "recognizers"]


def get_version_or_404(
    collection: Collection, relation: VersionRelation, number: int
) -> TrainedVersion:
    if relation == "aligners":
        return get_object_or_404(collection.aligners, number=number)
    return get_object_or_404(collection.recognizers, number=number)
