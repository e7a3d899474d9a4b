import pytest

from tests.factories import create_stored_recording
from timedtext.records import Segment
from transcribe.corpus.services.speakers import get_or_create_speaker


@pytest.fixture
def recordings(collection):
    return [create_stored_recording(collection, [Segment(0, 1)], aligner=False) for _ in range(2)]


def test_name_is_scoped_to_the_collection_and_label_to_the_recording(recordings):
    first, second = recordings
    assert get_or_create_speaker(first, "narrator") == get_or_create_speaker(second, "narrator")
    assert get_or_create_speaker(first, "SPEAKER_01") != get_or_create_speaker(second, "SPEAKER_01")


def test_volunteer_can_name_a_label_but_not_rename_a_named_speaker(
    recordings, volunteer_client, reviewer_client
):
    segment = recordings[0].segments.get()
    url = f"/api/segments/{segment.pk}/speaker/"
    label_id = volunteer_client.post(url, {"name": "S1"}, "application/json").json()["id"]
    volunteer_client.patch(f"/api/speakers/{label_id}/", {"name": "narrator"}, "application/json")
    segment.refresh_from_db()
    assert (segment.speaker.name, segment.speaker.recording) == ("narrator", None)
    change_kinds = [change.kind for change in recordings[0].changes.order_by("pk")]
    assert change_kinds[1:] == ["speaker", "speaker"]

    url = f"/api/speakers/{segment.speaker_id}/"
    assert volunteer_client.patch(url, {"name": "host"}, "application/json").status_code == 403
    assert reviewer_client.patch(url, {"name": "host"}, "application/json").status_code == 200
    speakers = volunteer_client.get_transcript(recordings[0])["speakers"]
    assert "host" in [speaker["name"] for speaker in speakers]
