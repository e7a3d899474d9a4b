"""A site seeded with one row of every kind that a URL can identify."""

import uuid
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from benchmarks.harness.routes import build_route_url
from tests.factories import DEMO_AUDIO_PATH, create_stored_recording, create_user
from tests.transcribe.video.seed import seed_video
from timedtext.records import Check, Origin
from transcribe.accounts.models import Invitation, Role
from transcribe.accounts.services.tokens import create_token
from transcribe.books.services import update_book
from transcribe.chapters.services import Content, create_chapter
from transcribe.comments.services import create_comment
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corrections.models import Edit
from transcribe.corrections.problems import build_word_problem
from transcribe.evaluation.services.importing import import_test_set
from transcribe.evaluation.services.profiles import save_profile
from transcribe.jobs.models import Job
from transcribe.members.password_reset import build_reset_path
from transcribe.model_registry.models import Run, Stage
from transcribe.model_registry.services.versions import store_new_model
from transcribe.moderation.selectors.spelling import plan_spelling_change
from transcribe.moderation.services.spelling import apply_spelling_change
from transcribe.training.archive_format import MODEL_FILENAMES


def _find_occurrence(recording, occurrence):
    segments = recording.segments.order_by("start")
    return next(
        (segment, word)
        for segment in segments
        for word in segment.words
        if word.occurrence == occurrence
    )


def create_unapplied_edit(recording, author, old="doll", new="door", **fields):
    segment, word = _find_occurrence(recording, old)
    return Edit.objects.create(
        **{
            "key": uuid.uuid4(),
            "author": author,
            "recording": recording,
            "segment": segment,
            "base_revision": Recording.objects.get(pk=recording.pk).revision,
            "word_ids": [word.id],
            "start": word.start,
            "end": word.end,
            "old_text": old,
            "text": new,
            "state": Edit.State.REJECTED,
            "problem": build_word_problem("mismatch", 0, [replace(word, occurrence=new)]),
            **fields,
        }
    )


def create_operation(recording, author):
    segment_ids = [recording.segments.earliest("start").pk]
    fields = {"kind": "join", "state": "unchanged", "base_revision": 1, "word_ids": []}
    return recording.operations.create(
        key=uuid.uuid4(), author=author, segment_ids=segment_ids, **fields
    )


def create_flagged_edit(recording, author, old, new):
    """Store a flagged edit as the worker would, independently of the model's verdict."""
    edit = create_unapplied_edit(
        recording, author, old, new, state=Edit.State.FLAGGED, in_review=True
    )
    typed_word_fields = {"id": 0, "origin": Origin.TYPED, "check": Check.FLAGGED, "edit": edit.pk}
    with open_change_writer(recording.pk) as writer:
        words = [
            replace(word, occurrence=new, **typed_word_fields)
            if [word.id] == edit.word_ids
            else word
            for word in edit.segment.words
        ]
        writer.update_segment(edit.segment, words)
        edit.change = writer.commit(Change.Kind.EDIT, author)
    edit.save()
    return edit


def _seed_test_set(collection, author):
    with TemporaryDirectory() as directory:
        archive_path = Path(directory) / "set.zip"
        with ZipFile(archive_path, "w") as zip_file:
            zip_file.write(DEMO_AUDIO_PATH, "talk.opus")
            zip_file.writestr(
                "metadata.csv", "file_name,id,text\ntalk.opus,a,harbour harbour lights\n"
            )
        version = import_test_set(collection, "Own set", archive_path, archive_path.name, author)
    hypotheses = {"a": "harbor harbor lights"}
    return {
        "tests/": version.test_set_id,
        "clip": version.clips.get().pk,
        "system": version.test_set.submissions.create(system="Other", hypotheses=hypotheses).pk,
        "profiles/": save_profile(collection, "own", 'extends = "general"', author).pk,
    }


def _seed_training(collection):
    """Create a finished training run, its recognizer and a book. Return their route values."""

    def write_model_files(path):
        for name in MODEL_FILENAMES[Stage.WHISPER]:
            (path / name).touch()

    storage_prefix = store_new_model(collection, "recognizers", write_model_files)
    collection.recognizers.create(
        number=1,
        kind=Stage.WHISPER,
        folder=storage_prefix,
        manual_seconds=600,
        settings={"base": "openai/whisper-tiny"},
        scores={"wer": 0.2, "cer": 0.1, "words": 400, "rival_wer": 0.3, "stock": True},
    )
    job = collection.jobs.create(kind=Job.Kind.TRAIN, state=Job.State.DONE, position=1)
    log = [["2026-01-01T10:00:00+00:00", "Took a snapshot."]]
    Run.objects.create(job=job, manual_seconds=600, log=log, losses={"whisper": [1.2, 0.8, 0.5]})
    book = collection.books.create(name="Psalms.txt", text="The Lord is my shepherd.", words=5)
    update_book(book, is_open=True)
    return {"recognizers/": 1, "books/": book.pk, "book_id": book.pk}


class SeededSite:
    def __init__(self, recording):
        """Seed the collection of `recording`, which must be the demo recording."""
        collection = self.collection = recording.collection
        self.site_admin = create_user("root", is_superuser=True)
        self.author = author = create_user("marta", collection, Role.VOLUNTEER)
        collection.guides.create(text="Write what is said.\n\nNumbers in words.", fillers="um er")
        Recording.objects.filter(pk=recording.pk).update(tags=["tape"], source="Reel 12")
        self.site_admin.bookmarks.create(recording=recording, position=42)
        draft_content = {"text": "a dog", "editor_state": "{}", "time_ranges": [[30.5, 30.5]]}
        self.site_admin.drafts.create(
            recording=recording, key=uuid.uuid4(), version=1798761600000, **draft_content
        )
        flagged_edit = create_flagged_edit(recording, author, "roof,", "proof,")
        create_unapplied_edit(recording, author, state=Edit.State.DISPUTED, in_review=True)
        spelling_change = apply_spelling_change(
            plan_spelling_change(collection, "whose", "who's"), self.site_admin
        )
        invitation = Invitation.objects.create(
            collection=collection, role=Role.VOLUNTEER, sender=self.site_admin
        )
        entry = collection.entries.create(
            wordform="skerry", phones="s k ɛ ɹ i", source="taught", state="private"
        )
        for title, state in (("Side B", "paused"), ("Side C", "paused"), ("Side D", "failed")):
            queued_recording = create_stored_recording(collection, [], title=title)
            message = "The audio ends in the middle of a frame." * (state == "failed")
            job = collection.jobs.create(
                kind=Job.Kind.IMPORT,
                recording=queued_recording,
                state=state,
                position=1,
                message=message,
            )
        recording.jobs.create(
            kind=Job.Kind.DIARIZE, collection=collection, state=Job.State.DONE, position=1
        )
        seed_video(recording)
        segment, word = _find_occurrence(recording, "evening,")
        # Keyed by a parameter's name, or by the path segment that precedes the parameter.
        self.route_values = {
            "slug": collection.slug,
            "revision": flagged_edit.change.revision,
            "word_id": word.id,
            "restriction": recording.restrictions.create(start=70, end=71, reason="A name").pk,
            "aligners/": 0,
            "video/": 0,
            "style": "mfa",
            "r/": recording.pk,
            "recordings/": recording.pk,
            "segments/": segment.pk,
            "speakers/": collection.speakers.create(name="Anna").pk,
            "people/": author.pk,
            "review/": flagged_edit.pk,
            "spelling/": spelling_change.pk,
            "imports/": job.pk,
            "jobs/": job.pk,
            "dictionary/": entry.pk,
            "invitations/": invitation.pk,
            "join/": invitation.token,
            "tokens/": create_token(self.site_admin, "Nightly export")[0].pk,
            "setup/": "used",
            "new/": build_reset_path(author).split("/")[-2],
            "edits/": create_unapplied_edit(recording, self.site_admin).key,
            "operations/": create_operation(recording, self.site_admin).key,
            "field_id": collection.catalog_fields.earliest("pk").pk,
            "chapters/": create_chapter(
                recording, author, Content(0, "The tapes", "How they were found.")
            ).chapter.pk,
            "comments/": create_comment(recording, author, "Which room is this?", 1, 3).pk,
            **_seed_test_set(collection, self.site_admin),
            **_seed_training(collection),
        }

    def build_url(self, route, query="", **values):
        return build_route_url(route, self.route_values | values, query)
