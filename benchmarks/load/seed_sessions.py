"""Adds a collection of copies of the demo recording, and logged-in volunteers to edit them.

Run it with `run_site_module`.
"""

import shutil
from dataclasses import replace
from functools import partial
from itertools import product

from django.test import Client

from benchmarks.load.client import Session
from timedtext.records import Phone, Word
from transcribe.accounts.models import Role, User
from transcribe.core.storage import file_storage
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.services.collections import create_collection
from transcribe.imports.services.demo import DEMO_DIRECTORY
from transcribe.imports.services.submission import submit_recording
from transcribe.job_handlers import run_job
from transcribe.jobs.models import Job
from transcribe.model_registry.services.bootstrap import get_bootstrap_storage_prefix
from transcribe.search.services.indexing import index_stale_recordings

MEDIA_FIELDS = ("original", "playback", "peaks", "duration")


def import_demo_recording(collection: Collection) -> Recording:
    submit_recording(collection, DEMO_DIRECTORY / "talk.opus", DEMO_DIRECTORY / "talk.json")
    while job := collection.jobs.filter(state=Job.State.QUEUED).first():
        run_job(job)
    return collection.recordings.get()


def copy_recording(source: Recording, copy_number: int, minutes: int) -> Recording:
    """Copy `source`, with its text repeated to fill `minutes`. The audio is not repeated."""
    media = {name: getattr(source, name) for name in MEDIA_FIELDS}
    recording = source.collection.recordings.create(
        title=f"Talk {copy_number}", checksum=str(copy_number), **media
    )
    segments = [segment.to_record() for segment in source.segments.order_by("start")]
    repetition_count = max(round(60 * minutes / source.duration), 1)
    with open_change_writer(recording.pk) as writer:
        for repetition, segment in product(range(repetition_count), segments):
            offset = repetition * source.duration
            words = (_shift_word(word, offset) for word in segment.words)
            writer.add_segment(segment.start + offset, segment.end + offset, words, None)
        writer.commit(Change.Kind.IMPORT)
    return recording


def _shift_word(word: Word, seconds: float) -> Word:
    phones = tuple(
        Phone(phone.symbol, phone.start + seconds, phone.end + seconds) for phone in word.phones
    )
    return replace(word, id=0, start=word.start + seconds, end=word.end + seconds, phones=phones)


def create_volunteer_session(collection: Collection, username: str) -> str:
    """Create a volunteer, log them in, and return the session key."""
    user = User.objects.create(username=username)
    user.memberships.create(collection=collection, role=Role.VOLUNTEER)
    client = Client()
    client.force_login(user)
    return client.cookies["sessionid"].value


def main(
    model_directory: str, recording_count: int, user_count: int, minutes: int = 0
) -> list[Session]:
    """Install `model_directory` as the English bootstrap model, and return one session per user."""
    storage_prefix = get_bootstrap_storage_prefix("en")
    file_storage.write_entry(storage_prefix, partial(shutil.copytree, model_directory))
    collection = create_collection(f"Talks {User.objects.count()}", "en")
    source = import_demo_recording(collection)
    copies = (copy_recording(source, number, minutes) for number in range(1, recording_count))
    recording_ids = [recording.pk for recording in (source, *copies)]
    index_stale_recordings()
    return [
        (
            create_volunteer_session(collection, f"{collection.slug}-{index}"),
            recording_ids[index % recording_count],
        )
        for index in range(user_count)
    ]
