"""Logs and queues in the state in which release 0.1.0 left them."""

from importlib import import_module

from django.db import connection
from django.db.migrations.loader import MigrationLoader

from tests.transcribe.corrections.scripted_edits import apply_edit, build_segment, create_recording
from tests.transcribe.transcripts import get_recording_text
from timedtext.records import Check, Origin
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.review_queue import get_review_queue
from transcribe.corrections.services.review import decline_edit
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction

MIGRATION_NAME = "0003_queue_flagged_words"


def log_ineffective_undo(edit):
    """Mark `edit` as undone, and leave its words in the text."""
    with open_change_writer(edit.recording_id) as writer:
        writer.update_segment(edit.segment, edit.segment.words)
        writer.commit(Change.Kind.REVERT, reverts=edit.change)
    Edit.objects.filter(pk=edit.pk).update(in_review=False)


def test_migration_queues_each_flagged_word_once(collection, volunteer_client, reviewer_client):
    recording = create_recording(
        collection,
        build_segment("on the farm", 1),
        build_segment("bad text here", 5, origin=Origin.IMPORTED, check=Check.FAILED),
    )
    edit = apply_edit(recording, volunteer_client.user, "farm", "hippo", flagged=["hippo"])
    duplicate = apply_edit(recording, volunteer_client.user, "on the hippo", "on the hippo")
    log_ineffective_undo(edit)
    Edit.objects.filter(pk=duplicate.pk).update(in_review=True)
    Edit.review_items.filter(is_imported=True).delete()
    Recording.objects.update(flagged_seconds=0)

    apps = MigrationLoader(connection).project_state(("corrections", MIGRATION_NAME)).apps
    migration = import_module(f"transcribe.corrections.migrations.{MIGRATION_NAME}")
    migration.queue_flagged_words(apps, None)
    requeued, imported = get_review_queue(collection)
    assert (requeued, imported.is_imported, imported.start) == (edit, True, 5)
    assert 0.3 < Recording.objects.get().checked_fraction < 0.37

    decline_edit(requeued, reviewer_client.user)
    assert get_recording_text(recording) == "on the farm bad text here"


def test_lift_applies_an_undo_that_was_lost_during_the_restriction(collection, volunteer_client):
    recording = create_recording(collection, build_segment("on the farm today", 1))
    edit = apply_edit(recording, volunteer_client.user, "farm", "hippo", flagged=["hippo"])
    restriction = create_restriction(recording, (3.2, 3.4), "", None)
    log_ineffective_undo(edit)
    lift_restriction(restriction, None)
    assert (get_recording_text(recording), list(get_review_queue(collection))) == (
        "on the farm today",
        [],
    )
