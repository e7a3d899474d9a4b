"""Undoing many changes of a recording together."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.factories import create_stored_recording, create_user
from tests.transcribe.corrections.scripted_edits import (
    apply_edit,
    build_segment,
    list_segments,
    save_scripted_verdict,
    submit_test_edit,
)
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.history import is_consistent_with_log
from transcribe.corrections.selectors.review_queue import get_review_queue
from transcribe.dictionary.models import Choice
from transcribe.moderation.services.history import undo_user_changes
from transcribe.search.services.indexing import index_recording

SENTENCE = "the harbour was quiet"


def create_edited_recording(collection, author, edit_count):
    """Edit `edit_count` of the segments, and flag every other edit. The last has no edit."""
    segments = [build_segment(SENTENCE, 5 * index) for index in range(edit_count + 1)]
    recording = create_stored_recording(
        collection, segments, aligner=False, duration=5 * len(segments)
    )
    for index, segment in enumerate(list_segments(recording)[:-1]):
        text = "b" + "aeiou"[index % 5] + "t" * (index // 5 + 1)
        fields = {"segment": segment.pk, "word_ids": [segment.words[1].id]}
        edit = submit_test_edit(recording, author, text, **fields)
        save_scripted_verdict(edit, flagged=[text] * (index % 2), shift_seconds=0.1)
    index_recording(recording.pk)
    return recording


def test_query_count_does_not_depend_on_the_edit_count(collection, owner_client):
    query_counts = []
    for edit_count in (5, 60):
        author = create_user(f"author{edit_count}")
        recording = create_edited_recording(collection, author, edit_count)
        assert get_review_queue(collection).exists()
        assert Choice.objects.exists()
        with CaptureQueriesContext(connection) as queries:
            summary = undo_user_changes(author, collection, owner_client.user)
        query_counts.append(len(queries))

        assert (summary.change_count, summary.skipped_count) == (edit_count, 0)
        assert set(map(str, list_segments(recording))) == {SENTENCE}
        assert not author.changes.filter(reverted_by=None).exists()
        assert not get_review_queue(collection).exists()
        assert not Choice.objects.exists()
        assert is_consistent_with_log(Recording.objects.get(pk=recording.pk))
    # The first undo also fills caches.
    assert query_counts[1] <= query_counts[0]


def test_each_undo_has_the_patch_of_its_own_segment(collection, owner_client):
    author = create_user("author")
    create_edited_recording(collection, author, 3)
    undo_user_changes(author, collection, owner_client.user)
    undos = Change.objects.filter(kind=Change.Kind.REVERT)
    assert len(undos) == 3
    for undo in undos:
        assert undo.patches.get().segment == undo.reverts.patches.get().segment


def test_undoing_together_leaves_the_words_that_another_user_has_changed(collection, owner_client):
    author = create_user("author")
    recording = create_edited_recording(collection, author, 2)
    apply_edit(recording, author, "quiet", "calm")
    apply_edit(recording, owner_client.user, "bat", "port")
    summary = undo_user_changes(author, collection, owner_client.user)
    assert list(map(str, list_segments(recording))) == ["the port was quiet", SENTENCE, SENTENCE]
    assert [passage.text for passage in summary.skipped_passages] == ["port"]
