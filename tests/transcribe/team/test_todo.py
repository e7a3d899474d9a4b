"""The list of what needs doing."""

import math
import uuid

import pytest
from django.utils import timezone

from tests.transcribe.corrections.scripted_edits import apply_edit, build_segment, create_recording
from transcribe.corpus.models.collection import Collection, Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.restrictions.services.restrictions import create_restriction
from transcribe.team.services.claims import claim_recording
from transcribe.team.services.summaries import update_stale_summaries


@pytest.fixture
def recordings(collection, volunteer_client, teammate_client):
    fields_by_title = {
        "claimed": {},
        "free": {},
        "locked": {"locked": True},
        "embargoed": {"embargo_until": "2999-01-01"},
        "complete": {"status": "complete"},
        "upgraded": {"status": "published"},
        "published": {"status": "published", "status_changed": timezone.now()},
    }
    recordings = {}
    for title, fields in fields_by_title.items():
        confidence = 0.2 if title in ("claimed", "free") else 0.9
        segment = build_segment("on the farm", 1, confidence=confidence)
        recordings[title] = create_recording(collection, segment)
        Recording.objects.filter(pk=recordings[title].pk).update(title=title, **fields)
    claim_recording(recordings["claimed"], volunteer_client.user)
    apply_edit(recordings["free"], teammate_client.user, "farm", "barn", flagged=["barn"])
    recordings["free"].comments.create(key=uuid.uuid4(), start=3, end=4, text="A barn?")
    update_stale_summaries(math.inf)
    return recordings


def get_sections(client):
    assert client.get("/c/tapes/todo/").status_code == 200
    sections = client.get("/api/collections/tapes/todo/").json()["sections"]
    return {section["topic"]: section["items"] for section in sections}


def get_titles(client):
    return {
        topic: " ".join(sorted(item["title"] for item in items))
        for topic, items in get_sections(client).items()
    }


def test_each_role_gets_what_it_can_act_on(
    recordings, reviewer_client, volunteer_client, teammate_client, guest_client
):
    unclaimed = "embargoed free upgraded"
    assert get_titles(volunteer_client) == {
        "own": "claimed",
        "questions": "free",
        "flagged": "free",
        "unclaimed": unclaimed,
        "doubtful": "claimed free",
    }
    expected = {"questions": "free", "unclaimed": unclaimed, "doubtful": "free"}
    assert get_titles(teammate_client) == expected
    assert get_titles(reviewer_client) == expected | {
        "sign_off": "complete",
        "flagged": "free",
        "unclaimed": "embargoed free locked upgraded",
    }
    Collection.objects.update(visibility=Visibility.ANYONE)
    assert get_titles(guest_client) == {"unclaimed": "free upgraded", "doubtful": "free"}


def test_items_point_to_the_first_passage_that_is_not_restricted(recordings, reviewer_client):
    def get_passages():
        return {
            topic: (items[0]["count"], items[0]["start"])
            for topic, items in get_sections(reviewer_client).items()
            if items[0]["count"]
        }

    assert get_passages() == {"questions": (1, 3), "flagged": (1, 3), "doubtful": (2, 1)}
    create_restriction(recordings["free"], (2, 4), "", None)
    update_stale_summaries(math.inf)
    assert get_passages() == {"doubtful": (1, 1)}
