"""Factories for collections, users and recordings, which go through the production services."""

import shutil
import uuid
from functools import cache

from django.contrib.auth.hashers import make_password

from tests.tiny_aligner import get_tiny_model_directory
from transcribe.accounts.models import User
from transcribe.core.storage import file_storage
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Membership
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.services.collections import create_collection
from transcribe.corpus.services.splits import assign_splits
from transcribe.corpus.splits import SPLIT_CYCLE
from transcribe.corrections.models import Edit
from transcribe.corrections.services.verification import verify_edit
from transcribe.imports.services.demo import DEMO_DIRECTORY
from transcribe.imports.services.submission import submit_recording
from transcribe.job_handlers import run_job
from transcribe.jobs.models import Job
from transcribe.model_registry.services.bootstrap import get_bootstrap_storage_prefix
from transcribe.search.services.indexing import index_recording

PASSWORD = "correct horse battery"
DEMO_AUDIO_PATH = DEMO_DIRECTORY / "talk.opus"
DEMO_DRAFT_PATH = DEMO_DIRECTORY / "talk.json"
DEMO_REFERENCE_PATH = DEMO_DIRECTORY / "talk.truth.vtt"

# The segments and field values of the imported demo recording, keyed by `manual`.
_demo_cache = {}


def install_bootstrap_model(language):
    """Store the tiny test model as the bootstrap model of `language`. Return its prefix."""
    storage_prefix = get_bootstrap_storage_prefix(language)
    if not file_storage.has_entry(storage_prefix):
        file_storage.write_entry(
            storage_prefix, lambda path: shutil.copytree(get_tiny_model_directory(language), path)
        )
    return storage_prefix


def create_test_collection(name=None, language="en", **fields):
    collection = create_collection(name or f"Tapes {uuid.uuid4().hex[:6]}", language)
    for field, value in fields.items():
        setattr(collection, field, value)
    collection.save()
    return collection


@cache
def _get_password_hash():
    return make_password(PASSWORD)


def create_user(name, collection=None, role=None, **fields):
    if User.objects.filter(username=name).exists():
        name = f"{name}-{uuid.uuid4().hex[:6]}"
    user = User.objects.create(username=name, password=_get_password_hash(), **fields)
    if collection:
        Membership.objects.create(collection=collection, user=user, role=role)
    return user


def run_pending_work():
    """Run every queued job and verify every pending edit in this process."""
    while job := Job.objects.filter(state=Job.State.QUEUED).first():
        run_job(job)
    for edit in Edit.objects.filter(state=Edit.State.PENDING).order_by("pk"):
        verify_edit(edit.pk, can_compute_emissions=True)


def import_test_recording(collection, media, transcript=None, wait=run_pending_work, **options):
    install_bootstrap_model(collection.language)
    result = submit_recording(collection, media, transcript, **options)
    assert result.outcome == "queued", result.detail
    wait()
    assert not result.recording.jobs.exclude(state=Job.State.DONE).values_list("message").first()
    return Recording.objects.get(pk=result.recording.pk)


def create_demo_recording(collection, wait=run_pending_work, manual=False):
    """Create the demo recording with its reference transcript if `manual`, or else its ASR draft.

    The first call runs the import. Later calls copy its result.
    """
    if manual not in _demo_cache:
        recording = import_test_recording(
            collection,
            DEMO_AUDIO_PATH,
            DEMO_REFERENCE_PATH if manual else DEMO_DRAFT_PATH,
            wait,
            manual=manual,
        )
        field_names = ("title", "filename", "checksum", "original", "playback", "peaks", "duration")
        segments = [segment.to_record() for segment in recording.segments.order_by("start")]
        _demo_cache[manual] = segments, Recording.objects.values(*field_names).get(pk=recording.pk)
        return recording
    segments, fields = _demo_cache[manual]
    return create_stored_recording(collection, segments, **fields)


def create_stored_recording(collection, segments, aligner=True, **fields):
    """Create a recording with exactly `segments`. It has no audio unless `fields` supply it."""
    # The checksum selects the first stretch's split, so it is always a multiple of the cycle.
    checksum = f"{uuid.uuid4().int // len(SPLIT_CYCLE) * len(SPLIT_CYCLE):032x}"
    fields = {"title": "talk", "checksum": checksum, "duration": 600, **fields}
    recording = Recording.objects.create(collection=collection, **fields)
    with open_change_writer(recording.pk) as writer:
        for segment in segments:
            writer.add_segment(segment.start, segment.end, segment.words, None)
        writer.recording.last_word_id += sum(
            bool(word.id) for segment in segments for word in segment.words
        )
        assign_splits(recording, segments)
        writer.commit(Change.Kind.IMPORT)
    index_recording(recording.pk)
    if aligner:
        storage_prefix = install_bootstrap_model(collection.language)
        collection.aligners.get_or_create(number=0, folder=storage_prefix, active=True)
    return Recording.objects.get(pk=recording.pk)
