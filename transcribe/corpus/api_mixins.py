"""Viewset mixins that load the collection or recording that the URL identifies.

They do not check the user's role: pair them with a class from `api_permissions`. They have no
docstrings because drf-spectacular would publish them for every subclass.
"""

from functools import cached_property
from typing import Any

from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import get_collection_or_deny, get_recording_or_deny


class CollectionMixin:
    request: Any
    kwargs: dict[str, Any]

    @cached_property
    def collection(self) -> Collection:
        return get_collection_or_deny(self.request, self.kwargs["slug"])


class RecordingMixin:
    request: Any
    kwargs: dict[str, Any]

    def get_recording_id(self) -> int | None:
        """Override where the URL identifies a child row. Return None if that row is missing."""
        return int(self.kwargs["pk"])

    @cached_property
    def recording(self) -> Recording:
        return get_recording_or_deny(self.request, self.get_recording_id())

    @property
    def collection(self) -> Collection:
        return self.recording.collection
