import pytest
from django.db.models import Q

from tests.factories import create_demo_recording, create_test_collection, create_user
from tests.speakers import apply_detected_turns, store_voices
from tests.transcribe.clients import EditorClient
from transcribe.accounts.models import Role
from transcribe.corpus.services.speakers import set_segment_speaker
from transcribe.restrictions.services.restrictions import create_restriction
from transcribe.speakers.models import Voiceprint


def create_named_recording(collection, user):
    """Return the demo recording, in which Anna has voice 1."""
    recording = create_demo_recording(collection)
    set_segment_speaker(recording, Q(), "Anna", user)
    store_voices(recording, *[1] * recording.segments.count())
    return recording


@pytest.fixture
def named_recording(collection, dialogue, owner_client):
    apply_detected_turns(dialogue, (0, 3, "x"), (4, 8, "y"))
    store_voices(dialogue, 0, 1, 1)
    return create_named_recording(collection, owner_client.user)


def get_suggestions(client, recording):
    speakers = client.get(f"/api/recordings/{recording.pk}/speakers/").json()["results"]
    return [speaker["suggested_name"] for speaker in speakers]


def test_name_is_suggested_only_to_those_who_may_give_it(
    collection, dialogue, named_recording, volunteer_client
):
    assert get_suggestions(volunteer_client, dialogue) == [None, "Anna"]
    listener_client = EditorClient(create_user("listener", collection, Role.LISTENER))
    assert get_suggestions(listener_client, dialogue) == [None, None]
    assert "Anna" not in listener_client.get(f"/r/{dialogue.pk}/speakers/").text


def test_voices_of_another_collection_are_not_suggested(dialogue, named_recording, owner_client):
    named_recording.segments.update(removed=True)
    create_named_recording(create_test_collection(), owner_client.user)
    assert get_suggestions(owner_client, dialogue) == [None, None]


def test_withdrawal_deletes_the_voiceprints(dialogue, named_recording, owner_client):
    create_restriction(named_recording, None, "", owner_client.user)
    assert not Voiceprint.objects.filter(segment__recording=named_recording).exists()
    assert get_suggestions(owner_client, dialogue) == [None, None]


def test_restricted_passage_has_no_voiceprint(named_recording, owner_client):
    voiceprints = Voiceprint.objects.filter(segment__recording=named_recording)
    voiceprint = voiceprints.first()
    midpoint = (voiceprint.start + voiceprint.end) / 2
    create_restriction(named_recording, (midpoint, midpoint + 0.1), "", owner_client.user)
    assert voiceprints.count() == 7
    named_recording.refresh_from_db()
    store_voices(named_recording, *[1] * named_recording.segments.count())
    assert not voiceprints.filter(start__lt=midpoint, end__gt=midpoint).exists()
