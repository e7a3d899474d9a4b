"""Changing the status and the embargo of one recording and of many, and restoring them."""

from datetime import date
from itertools import permutations

import pytest
from django.core.management import call_command

from tests.factories import create_stored_recording, create_test_collection
from tests.transcribe.corpus.factories import build_segment, create_recording_with_segments
from tests.transcribe.corrections.scripted_edits import apply_edit
from transcribe.core.storage import file_storage
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.operations.privacy.journal import JOURNAL_DIRECTORY
from transcribe.team.services.claims import claim_recording


@pytest.fixture
def recording(collection):
    return create_recording_with_segments(collection, build_segment(1, "one two three"))


def patch_publication(client, recording, **values):
    return client.patch(f"/api/recordings/{recording.pk}/publication/", values, "application/json")


def get_states():
    rows = Recording.objects.order_by("pk").values_list("status", "embargo_until")
    return [(status, embargo and embargo.year) for status, embargo in rows]


def test_role_must_cover_both_the_old_and_the_new_status(
    recording, volunteer_client, reviewer_client, owner_client
):
    for client, status_count in ((volunteer_client, 2), (reviewer_client, 3), (owner_client, 4)):
        allowed_statuses = set(Recording.Status.values[:status_count])
        for old_status, new_status in permutations(Recording.Status.values, 2):
            Recording.objects.update(status=old_status)
            response = patch_publication(client, recording, status=new_status)
            is_allowed = {old_status, new_status} <= allowed_statuses
            assert response.status_code == (200 if is_allowed else 403)
            assert get_states() == [(new_status if is_allowed else old_status, None)]
    response = patch_publication(reviewer_client, recording, embargo_until="2999-01-01")
    assert response.json()["detail"] == "Only an admin can change an embargo."


def test_only_another_users_change_of_text_revokes_a_sign_off(
    recording, volunteer_client, reviewer_client, owner_client
):
    claim_recording(recording, volunteer_client.user)
    publication = patch_publication(reviewer_client, recording, status="signed_off").json()
    assert publication["status_changed_by"]["name"] == "reviewer"
    assert not recording.claims.exists()
    apply_edit(recording, reviewer_client.user, "one", "won")
    with open_change_writer(recording.pk) as writer:
        writer.commit(Change.Kind.ALIGNMENT)
    assert get_states() == [("signed_off", None)]

    apply_edit(recording, volunteer_client.user, "two", "too")
    assert get_states() == [("complete", None)]
    assert "may have changed" in reviewer_client.get(f"/r/{recording.pk}/status/").text

    patch_publication(owner_client, recording, status="published")
    apply_edit(recording, volunteer_client.user, "three", "tree")
    assert get_states() == [("published", None)]


def test_stale_page_undoes_no_embargo(recording, owner_client):
    Recording.objects.update(embargo_until=date(2999, 1, 1))
    stale_form = {"status": "published", "initial-status": "in_progress", "embargo_until": ""}
    owner_client.post(f"/r/{recording.pk}/status/", stale_form | {"initial-embargo_until": ""})
    assert get_states() == [("published", 2999)]


def test_selecting_all_changes_only_the_matches_that_the_page_counted(collection, owner_client):
    for title in ("Side A", "Side B", "Other"):
        create_stored_recording(collection, [], aligner=False, title=title)
    url = "/c/tapes/publishing/?title=side"
    last_id = owner_client.get(url).context["form"]["last_id"].value()
    create_stored_recording(collection, [], aligner=False, title="Side C")
    form = {"last_id": last_id, "status": "published", "embargo_until": "2999-01-01"}
    assert "Choose at least one recording." in owner_client.post(url, form).text
    page = owner_client.post(url, form | {"selects_all": "on"}, follow=True).text
    assert "Recordings changed: 2." in page
    assert get_states() == [("published", 2999)] * 2 + [("in_progress", None)] * 2


def test_bulk_request_changes_all_or_nothing(recording, owner_client):
    foreign_recording = create_stored_recording(create_test_collection(), [], aligner=False)
    url = "/api/collections/tapes/publications/"
    body = {"recordings": [recording.pk, foreign_recording.pk], "status": "published"}
    response = owner_client.post(url, body, "application/json")
    assert response.json()["detail"] == f"The collection has no recording {foreign_recording.pk}."
    assert get_states() == [("in_progress", None)] * 2
    for expected_count in (1, 0):
        response = owner_client.post(url, body | {"recordings": [recording.pk]}, "application/json")
        assert response.json() == {"changed": expected_count}


@pytest.mark.parametrize("source", ["journal", "later backup"])
def test_restore_does_not_publish_what_was_withheld_later(
    source, collection, owner_client, doslova_cli, tmp_path, monkeypatch
):
    monkeypatch.setattr("transcribe.search.services.rebuilding.GRACE_SECONDS", 0)
    file_storage.remove_entry(JOURNAL_DIRECTORY)
    unpublished, embargoed, republished = (
        create_stored_recording(collection, [], aligner=False, status="published") for _ in range(3)
    )
    result = doslova_cli("backup", tmp_path / "old.zip")
    assert result.exit_code == 0, result.output
    patch_publication(owner_client, unpublished, status="signed_off")
    patch_publication(owner_client, embargoed, embargo_until="2999-01-01")
    patch_publication(owner_client, republished, status="complete")
    patch_publication(owner_client, republished, status="published")
    options = []
    if source == "later backup":
        file_storage.remove_entry(JOURNAL_DIRECTORY)
        doslova_cli("backup", tmp_path / "later")
        options = ["--reapply-from", tmp_path / "later"]
    call_command("flush", interactive=False)

    result = doslova_cli("restore", tmp_path / "old.zip", *options)

    assert result.stdout.count("Withheld again") == 2, result.output
    assert get_states() == [("complete", None), ("published", 2999), ("published", None)]
