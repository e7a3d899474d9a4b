"""Seeds a collection with years of editing history. All its recordings share one audio file.

Run it with `run_site_module`.
"""

import gc
import math
import uuid
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from django.db import connection
from django.db.models import Count

from audio.peaks import PEAKS_PER_SECOND
from audio.playback import PLAYBACK_SUFFIX, create_playback_copy
from benchmarks.editor.seed_recordings import repeat_audio
from benchmarks.scale.seed_edits import EDITS_PER_RECORDING, WORDS_PER_RECORDING, seed_edits
from benchmarks.search.seed_corpus import WORD_SECONDS, seed_recordings
from timedtext.records import Segment
from transcribe.accounts.models import Role, User
from transcribe.accounts.services.tokens import create_token
from transcribe.chapters.services import Content, create_chapter
from transcribe.cli import BULK_GC_THRESHOLD
from transcribe.comments.services import create_comment
from transcribe.core.storage import file_storage
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.splits import assign_splits
from transcribe.corrections.models import Edit
from transcribe.evaluation.services.freezing import freeze_test_set
from transcribe.evaluation.services.profiles import save_profile
from transcribe.imports.services.demo import DEMO_DIRECTORY
from transcribe.operations.backup.tables import open_bulk_transaction
from transcribe.restrictions.services.restrictions import create_restriction
from transcribe.team.services.summaries import update_stale_summaries

RECORDING_SECONDS = round(WORDS_PER_RECORDING * WORD_SECONDS) + 1
VOLUNTEER_COUNT = 200


def store_shared_audio() -> dict[str, Any]:
    """Store the audio and its peaks, and return the recording fields that refer to them."""
    audio_key, peaks_key = f"audio{PLAYBACK_SUFFIX}", "peaks"
    with TemporaryDirectory() as temp_directory:
        demo_path = Path(temp_directory) / f"talk{PLAYBACK_SUFFIX}"
        demo_peaks = create_playback_copy(DEMO_DIRECTORY / "talk.opus", demo_path).peaks
        write_audio = partial(repeat_audio, demo_path, seconds=RECORDING_SECONDS)
        file_storage.write_entry(audio_key, write_audio)
    peaks = (demo_peaks * 60)[: PEAKS_PER_SECOND * RECORDING_SECONDS]
    file_storage.write_entry(peaks_key, lambda path: path.write_bytes(peaks))
    return {
        "original": audio_key,
        "playback": audio_key,
        "peaks": peaks_key,
        "duration": RECORDING_SECONDS,
    }


def seed_import_history(recording: Recording) -> None:
    """Create the change, splits and finished jobs that importing `recording` would have."""
    change = recording.changes.create(revision=1, kind="draft")
    copied_columns = 'start, "end", speaker_id, removed'
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO corpus_patch (change_id, segment_id, at, old, new, {copied_columns}) "
            f"SELECT %s, id, 0, '[]', rows, {copied_columns} "
            "FROM corpus_segment WHERE recording_id = %s",
            [change.pk, recording.pk],
        )
    spans = recording.segments.order_by("start").values_list("start", "end")
    assign_splits(recording, [Segment(start, end) for start, end in spans])
    for kind in ("import", "align"):
        recording.jobs.create(collection=recording.collection, kind=kind, state="done", position=1)


def seed_collection(recording_count: int) -> Collection:
    collection = seed_recordings(recording_count, WORDS_PER_RECORDING)
    collection.recordings.update(**store_shared_audio())
    entry_ids: dict[str, int] = {}
    with open_bulk_transaction():
        volunteers = [
            User.objects.create(username=f"volunteer-{index}") for index in range(VOLUNTEER_COUNT)
        ]
        for volunteer in volunteers:
            volunteer.memberships.create(collection=collection, role=Role.VOLUNTEER)
        # Activity follows Zipf's law: a few volunteers make most of the edits.
        weights = [1 / rank for rank in range(1, VOLUNTEER_COUNT + 1)]
        authors = Random(0).choices(volunteers, weights, k=recording_count)
        for recording, author in zip(collection.recordings.order_by("pk"), authors, strict=True):
            seed_import_history(recording)
            seed_edits(recording, author, entry_ids)
    return collection


def seed_route_parameters(collection: Collection) -> dict[str, object]:
    """Create one object of every other kind in a URL; return the values for `build_route_url`."""
    admin = User.objects.create(username="admin", is_superuser=True)
    recording = collection.recordings.earliest("pk")
    segment = recording.segments.earliest("start")
    test_version = freeze_test_set(collection, "Frozen", admin)
    # Each hypothesis omits the first word of its clip.
    hypotheses = {clip.key: clip.text.partition(" ")[2] for clip in test_version.clips}
    submission = test_version.test_set.submissions.create(system="Other", hypotheses=hypotheses)
    invitation = collection.invitations.create(role=Role.VOLUNTEER, sender=admin)
    job = collection.jobs.create(kind="import", state="paused", position=2, recording=recording)
    rejected_edit = Edit.objects.create(
        key=uuid.uuid4(),
        author=admin,
        recording=recording,
        start=1,
        end=2,
        base_revision=1,
        state="rejected",
        text="slovo",
    )
    restricted_span = (RECORDING_SECONDS - 20, RECORDING_SECONDS - 10)
    authors = Edit.objects.values("author").annotate(edit_count=Count("pk"))
    return {
        "slug": collection.slug,
        "revision": recording.revision,
        "word_id": segment.words[1].id,
        "restriction": create_restriction(recording, restricted_span, "", admin).pk,
        "style": "mfa",
        **dict.fromkeys(["aligners/", "recognizers/", "books/", "video/", "setup/", "new/"], 0),
        **dict.fromkeys(["r/", "recordings/"], recording.pk),
        **dict.fromkeys(["imports/", "jobs/"], job.pk),
        "segments/": segment.pk,
        "speakers/": segment.speaker_id,
        "people/": User.objects.get(username="volunteer-0").pk,
        "single_recording_author": authors.filter(edit_count=EDITS_PER_RECORDING)[0]["author"],
        "review/": Edit.objects.filter(in_review=True).earliest("pk").pk,
        "spelling/": collection.spelling_changes.create(old="a", new="b").pk,
        "dictionary/": collection.entries.earliest("pk").pk,
        "invitations/": invitation.pk,
        "join/": invitation.token,
        "tokens/": create_token(admin, "Benchmark")[0].pk,
        **dict.fromkeys(["edits/", "operations/"], str(rejected_edit.key)),
        "tests/": test_version.test_set_id,
        "field_id": collection.catalog_fields.earliest("pk").pk,
        "book_id": 0,
        "chapters/": create_chapter(recording, admin, Content(0, "Title", "Synopsis")).chapter.pk,
        "comments/": create_comment(recording, admin, "Which harbor?", 1, 3).pk,
        "clip": test_version.clips.earliest("pk").pk,
        "system": submission.pk,
        "profiles/": save_profile(collection, "custom", 'extends = "cs"', admin).pk,
    }


def main(recording_count: int) -> dict[str, object]:
    """Seed the site, and return a value for each route parameter."""
    gc.set_threshold(BULK_GC_THRESHOLD)
    parameters = seed_route_parameters(seed_collection(recording_count))
    update_stale_summaries(timeout=math.inf)
    return parameters
