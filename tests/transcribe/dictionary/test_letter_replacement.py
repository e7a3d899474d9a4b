import pytest

from tests.letter_tables import TONAL_TABLE, create_tonal_collection
from tests.transcribe.search.helpers import create_text_recording, search_matches
from tests.transcribe.transcripts import get_recording_text
from transcribe.jobs.models import Job
from transcribe.moderation.selectors import spelling

API_URL = "/api/collections/tapes/spelling/"


@pytest.fixture
def collection():
    return create_tonal_collection("Tapes", TONAL_TABLE + "ɛ ɛ\n")


def test_letter_is_replaced_in_every_word_and_one_action_undoes_it(collection, reviewer_client):
    original_text = "Εna, kέlὲ sεε kε- [sεε] nyama"
    recording = create_text_recording(collection, original_text)
    original_words = recording.segments.get().words
    url = "/c/tapes/spelling/?old=ε&new=ɛ&letters=on"
    digest = reviewer_client.get(url).context["plan"].digest
    assert "4 words were changed" in reviewer_client.post(url, {"digest": digest}, follow=True).text

    assert get_recording_text(recording) == "Ɛna, kɛ́lɛ̀ sɛɛ kɛ- [sεε] nyama"
    assert [word.phones for word in recording.segments.get().words] == [
        word.phones for word in original_words
    ]
    assert search_matches(reviewer_client, "*lɛ̀") == ["kɛ́lɛ̀"]
    assert collection.jobs.get().kind == Job.Kind.REALIGN
    reviewer_client.post(f"{API_URL}{collection.spelling_changes.get().pk}/undo/")
    assert recording.segments.get().words == original_words


def test_letter_with_another_sound_changes_nothing(collection, reviewer_client):
    create_text_recording(collection, "kωla sω")
    query = {"old": "ω", "new": "u", "letters": "true"}
    preview = reviewer_client.get(f"{API_URL}preview/", query).json()
    assert (preview["total"], preview["changing"]) == (2, 0)


def test_missing_letter_and_too_many_segments_are_errors(collection, reviewer_client, monkeypatch):
    create_text_recording(collection, "na", "ni")
    monkeypatch.setattr(spelling, "MAX_LETTER_SEGMENT_COUNT", 1)
    for new, message in ("q", "Add it to the table first"), ("ŋ", "more than 1 segments"):
        page = reviewer_client.get("/c/tapes/spelling/", {"old": "n", "new": new, "letters": "on"})
        assert message in page.text
