"""The two endpoints, with the worker's task run in this process."""

import subprocess
import sys
import uuid
from datetime import timedelta

import pytest
from django.db.models import F

from aligner.acoustic.cache import CachedEmissions
from tests.transcribe.restrictions.test_restrictions import post_restriction
from tests.transcribe.transcripts import find_word, get_recording_text
from transcribe.corpus.models import Collection, Recording
from transcribe.corrections.models import Edit
from transcribe.suggestions.models import SuggestionQuery
from transcribe.suggestions.services import computation, queries
from transcribe.suggestions.services.computation import compute_suggestions


def build_alternatives_url(recording, wordform):
    word = find_word(recording, wordform)
    segment = next(segment for segment in recording.segments.all() if word in segment.words)
    return f"/api/segments/{segment.pk}/words/{word.id}/alternatives/"


def run_pending_queries():
    for query in SuggestionQuery.objects.all():
        compute_suggestions(query.pk)


def fetch_result(client, url):
    response = client.get(url)
    assert (response.status_code, response.json()["suggestions"]) == (202, None)
    run_pending_queries()
    response = client.get(url)
    assert response.status_code == 200
    return response.json()


def list_texts(client, url):
    suggestions = fetch_result(client, url)["suggestions"]
    return [(suggestion["old_text"], suggestion["text"]) for suggestion in suggestions]


def correct_first_reel(client, recording):
    """Return the URL of the edit's repetitions."""
    edit = client.edit_text(recording, "{real} room", "reel")
    assert edit["state"] in ("accepted", "flagged")
    return f"/api/edits/{edit['key']}/repetitions/"


def test_alternative_can_be_sent_as_an_edit(recording, volunteer_client):
    result = fetch_result(volunteer_client, build_alternatives_url(recording, "balards"))
    [suggestion] = [item for item in result["suggestions"] if item["text"] == "ballads,"]
    assert suggestion["old_text"] == "balards,"
    request = {name: suggestion[name] for name in ("segment", "word_ids", "text")}
    request |= {"key": str(uuid.uuid4()), "base_revision": result["revision"]}
    assert volunteer_client.post_edit(recording, request).status_code == 201
    assert volunteer_client.fetch_verdict(request)["state"] == "accepted"
    assert "asked for ballads, but" in get_recording_text(recording)


@pytest.mark.parametrize(
    ("visibility", "status", "is_offered"),
    [("private", "complete", True), ("anyone", "complete", False), ("anyone", "published", True)],
)
def test_word_learned_from_a_hidden_recording_is_not_offered_where_the_public_corrects(
    collection, recording, volunteer_client, visibility, status, is_offered
):
    other = Recording.objects.create(collection=collection, checksum="other", status=status)
    edit = Edit.objects.get(key=volunteer_client.edit_text(recording, "doll", "dog")["key"])
    Edit.objects.filter(pk=edit.pk).update(recording=other)
    entry = collection.entries.create(
        wordform="balardz", phones="b æ l ə d z", source="taught", state="shared"
    )
    entry.choices.create(edit=edit, start=0, end=1)
    Collection.objects.update(visibility=visibility, dictionary_version=F("dictionary_version") + 1)
    texts = list_texts(volunteer_client, build_alternatives_url(recording, "balards"))
    assert (("balards,", "balardz,") in texts) is is_offered


def test_changed_word_is_not_found(recording, volunteer_client):
    url = build_alternatives_url(recording, "doll")
    volunteer_client.edit_text(recording, "doll", "dog")
    assert volunteer_client.get(url).status_code == 404


def test_repetition_is_offered_and_not_applied(recording, volunteer_client):
    url = correct_first_reel(volunteer_client, recording)
    assert list_texts(volunteer_client, url) == [("real", "reel")]
    assert "the real squeals" in get_recording_text(recording)


def test_confirmed_word_is_not_a_repetition(recording, volunteer_client, teammate_client):
    teammate_client.edit_text(recording, "{real} squeals", "real")
    assert list_texts(volunteer_client, correct_first_reel(volunteer_client, recording)) == []


def test_rejected_edit_has_no_repetitions(recording, volunteer_client):
    edit = volunteer_client.edit_text(recording, "{real} room", "Aberystwyth")
    response = volunteer_client.get(f"/api/edits/{edit['key']}/repetitions/")
    assert (edit["state"], response.status_code) == ("rejected", 200)
    assert response.json()["suggestions"] == []


@pytest.mark.parametrize("restricted_wordform", ["reel", "real"])
def test_restricted_correction_or_repetition_is_neither_stored_nor_offered(
    recording, volunteer_client, owner_client, restricted_wordform
):
    url = correct_first_reel(volunteer_client, recording)
    assert list_texts(volunteer_client, url)
    word = find_word(recording, restricted_wordform)
    post_restriction(owner_client, recording, word.start, word.end)
    assert not SuggestionQuery.objects.exists()
    assert list_texts(volunteer_client, url) == []


def test_missing_emissions_are_left_to_the_emissions_worker(
    recording, volunteer_client, monkeypatch
):
    task_names = []
    for module in (computation, queries):
        monkeypatch.setattr(module, "queue_task", lambda name, *_, **__: task_names.append(name))
    url = build_alternatives_url(recording, "balards")
    with monkeypatch.context() as patch:
        patch.setattr(CachedEmissions, "has_missing_blocks", lambda *_: True)
        volunteer_client.get(url)
        run_pending_queries()
    assert volunteer_client.get(url).status_code == 202
    assert task_names == ["short.suggest", "listening.ahead"]

    SuggestionQuery.objects.update(queued=F("queued") - queries.RETRY_INTERVAL)
    assert ("balards,", "ballads,") in list_texts(volunteer_client, url)
    assert task_names[2:] == ["short.suggest"]


def test_only_expired_queries_are_deleted(recording, volunteer_client):
    volunteer_client.get(build_alternatives_url(recording, "balards"))
    SuggestionQuery.objects.update(queued=F("queued") - queries.RESULT_TTL - timedelta(seconds=1))
    volunteer_client.get(build_alternatives_url(recording, "doll"))
    queries.delete_expired_queries()
    assert SuggestionQuery.objects.get().word_id == find_word(recording, "doll").id


def test_rate_limit_is_separate_from_that_of_edits(recording, volunteer_client, settings):
    settings.EDITS_PER_MINUTE = 2
    url = build_alternatives_url(recording, "balards")
    assert [volunteer_client.get(url).status_code for _ in range(3)] == [202, 202, 429]
    request = volunteer_client.build_edit(recording, "doll", "dog")
    assert volunteer_client.post_edit(recording, request).status_code == 201


def test_tasks_import_no_torch():
    script = (
        "import sys, django; django.setup(); import transcribe.tasks; print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
