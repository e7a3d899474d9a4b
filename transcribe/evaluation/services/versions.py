"""Writes to test sets. Versions are immutable, so every change adds one."""

import posixpath
from collections.abc import Sequence
from functools import partial
from typing import Any

from django.db import transaction

from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.corpus.models.collection import Collection
from transcribe.evaluation.models import Clip, TestSet, Version

MAX_CLIP_COUNT = 20_000
MAX_TEXT_CHARACTERS = 10_000
INSERT_BATCH_SIZE = 500


def validate_clip_count(clip_count: int) -> None:
    if clip_count > MAX_CLIP_COUNT:
        raise ServiceError("A test set may have %(limit)d clips.", limit=MAX_CLIP_COUNT)


def validate_clip_text(key: str, text: str) -> None:
    if len(text) > MAX_TEXT_CHARACTERS or "\0" in text + key:
        raise ServiceError(
            "“%(id).60s” must be text of at most %(limit)d characters.",
            id=key,
            limit=MAX_TEXT_CHARACTERS,
        )


def validate_test_set_kind(collection: Collection, name: str, imported: bool) -> None:
    if collection.test_sets.filter(name=name, imported=not imported).exists():
        raise ServiceError("A test set of another kind is already called “%(name)s”.", name=name)


def get_or_create_test_set(collection: Collection, name: str, imported: bool) -> TestSet:
    test_set, _created = collection.test_sets.get_or_create(
        name=name, defaults={"imported": imported}
    )
    validate_test_set_kind(collection, name, imported)
    return test_set


@transaction.atomic
def add_version(
    test_set: TestSet, clips: Sequence[Clip], author: User | None, **fields: Any
) -> Version:
    """Add a version that consists of the unsaved `clips`. `fields` are those of `Version`."""
    version = _create_next_version(test_set, author, **fields)
    test_set.clips.filter(until=None).update(until=version.number)
    for position, clip in enumerate(clips):
        clip.test_set, clip.since, clip.position = test_set, version.number, position
    Clip.objects.bulk_create(clips, INSERT_BATCH_SIZE)
    return version


@transaction.atomic
def fix_reference(clip: Clip, text: str, author: User | None) -> Version:
    """Add a version in which `clip` has the reference `text`. The recording is not changed."""
    text = " ".join(text.split())
    validate_clip_text(clip.key, text)
    if text == clip.text:
        raise ServiceError("The text is the same as before.")
    previous_version = clip.test_set.versions.latest("number")
    version = _create_next_version(
        clip.test_set,
        author,
        fixed=clip.key,
        left_out=previous_version.left_out,
        words_changed=previous_version.words_changed,
        editing_seconds=previous_version.editing_seconds,
    )
    if not Clip.objects.filter(pk=clip.pk, until=None).update(until=version.number):
        raise ServiceError("This line has changed since. Open it in the newest version.")
    fixed_clip = Clip.objects.get(pk=clip.pk)
    fixed_clip.pk, fixed_clip.since, fixed_clip.until = None, version.number, None
    fixed_clip.set_fixed_text(text)
    fixed_clip.save()
    return version


def delete_test_set(test_set: TestSet) -> None:
    """Delete the test set and, once that is committed, its stored audio."""
    audio_names = test_set.clips.exclude(audio="").values_list("audio", flat=True)
    storage_prefixes = set(map(posixpath.dirname, audio_names))
    test_set.delete()
    for storage_prefix in storage_prefixes:
        transaction.on_commit(partial(file_storage.remove_entry, storage_prefix))


def _create_next_version(test_set: TestSet, author: User | None, **fields: Any) -> Version:
    TestSet.objects.select_for_update().get(pk=test_set.pk)
    return test_set.versions.create(number=test_set.versions.count() + 1, author=author, **fields)
