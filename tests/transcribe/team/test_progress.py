"""Checked speech by user and by day."""

import math
from datetime import date, timedelta
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.factories import create_user
from tests.transcribe.corrections.scripted_edits import (
    apply_edit,
    build_segment,
    create_recording,
    list_segments,
)
from timedtext.records import Check, Origin
from transcribe.accounts.models import Role
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Collection, Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.changes import filter_undoable_changes
from transcribe.corrections.services.revert import revert_change
from transcribe.corrections.services.review import approve_edit
from transcribe.members.services.guests import transfer_guest_data
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction
from transcribe.team.charts import sample_progress
from transcribe.team.selectors.progress import (
    MAX_COMPUTED_SUMMARY_COUNT,
    ProgressPoint,
    compute_progress,
)
from transcribe.team.services.claims import claim_recording
from transcribe.team.services.summaries import update_stale_summaries

WORD_SECONDS = 0.96
PROGRESS_URL = "/api/collections/tapes/progress/"


def get_member(client, user):
    """Return the API's record, which must be the same before and after summaries are stored."""
    url = f"/api/collections/tapes/people/{user.pk}/"
    member = client.get(url).json()
    update_stale_summaries(math.inf)
    assert client.get(url).json() == member
    return member


def count_checked_words(client, user):
    return round(get_member(client, user)["checked_seconds"] / WORD_SECONDS, 3)


def backdate_edit(edit, day_count):
    created = timezone.now() - timedelta(days=day_count)
    Edit.objects.filter(pk=edit.pk).update(created=created)
    return created.date().isoformat()


def test_speech_counts_once_and_not_after_an_undo(
    recording, reviewer_client, volunteer_client, teammate_client
):
    user, teammate = volunteer_client.user, teammate_client.user
    first_edit = apply_edit(recording, user, "on the farm", "on the farm")
    apply_edit(recording, teammate, "on the farm that day", "on the farm that day")
    assert [count_checked_words(reviewer_client, author) for author in (user, teammate)] == [3, 2]
    (totals,) = reviewer_client.get(f"/api/people/{teammate.pk}/").json()["totals"]
    assert totals["seconds"] == pytest.approx(2 * WORD_SECONDS)

    second_edit = apply_edit(recording, user, "we had no milk left", "we had no milk left")
    assert count_checked_words(reviewer_client, user) == 8
    revert_change(second_edit.change, reviewer_client.user)
    assert count_checked_words(reviewer_client, user) == 3
    assert get_member(reviewer_client, user)["last_change"]["recording"] == recording.pk
    revert_change(first_edit.change, reviewer_client.user)
    member = get_member(reviewer_client, user)
    assert (member["checked_seconds"], member["last_change"]) == (0, None)


def test_flagged_word_counts_once_it_is_confirmed(recording, reviewer_client, volunteer_client):
    user = volunteer_client.user
    edit = apply_edit(recording, user, "the farm that", "the barn that", flagged=["barn"])
    assert count_checked_words(reviewer_client, user) == 2
    approve_edit(edit, reviewer_client.user)
    assert count_checked_words(reviewer_client, user) == 3


def test_restricted_speech_does_not_count(recording, reviewer_client, volunteer_client):
    user = volunteer_client.user
    apply_edit(recording, user, "we had no milk left", "we had no milk left")
    for span in ((9, 16), None):
        assert count_checked_words(reviewer_client, user) == 5
        restriction = create_restriction(recording, span, "", None)
        assert count_checked_words(reviewer_client, user) == 0
        assert reviewer_client.get(PROGRESS_URL).json()["days"] == []
        if span:
            lift_restriction(restriction, None)
    assert get_member(reviewer_client, user)["last_change"] is None


def test_guest_work_moves_to_the_account(recording, reviewer_client, volunteer_client):
    guest = create_user("guest:1", is_guest=True, is_active=False)
    approve_edit(apply_edit(recording, guest, "on the", "on the"), reviewer_client.user)
    assert count_checked_words(reviewer_client, guest) == 2
    transfer_guest_data(guest, volunteer_client.user)
    assert count_checked_words(reviewer_client, volunteer_client.user) == 2


def test_past_is_derived_from_existing_edits_and_imports(
    collection, recording, reviewer_client, volunteer_client, guest_client
):
    user = volunteer_client.user
    old_day = backdate_edit(apply_edit(recording, user, "on the", "on the"), 40)
    recent_day = backdate_edit(apply_edit(recording, user, "milk", "milk"), 29)
    fields = {"origin": Origin.IMPORTED, "check": Check.ACCEPTED}
    create_recording(collection, build_segment("a b c d e", 1, **fields))
    days = reviewer_client.get(PROGRESS_URL).json()["days"]
    assert [(row["day"], round(row["checked_seconds"] / WORD_SECONDS)) for row in days] == [
        (old_day, 2),
        (recent_day, 3),
        (timezone.localdate().isoformat(), 8),
    ]
    assert get_member(reviewer_client, user)["recent_seconds"] == pytest.approx(WORD_SECONDS)

    Collection.objects.update(visibility=Visibility.LISTEN)
    assert guest_client.get(PROGRESS_URL).json() == {"days": [], "speech_seconds": 0, "pending": 0}


def test_total_equals_the_recordings_checked_speech(collection, recording):
    rng = Random(0)
    users = [create_user(name, collection, Role.VOLUNTEER) for name in ("a", "b")]
    for step in range(20):
        changes = list(filter_undoable_changes(Change.objects.all()))
        if changes and rng.random() < 0.3:
            revert_change(rng.choice(changes), None)
        else:
            word = rng.choice(rng.choice(list_segments(recording)).words).occurrence
            text = rng.choice([word, "goat", "old goat"])
            apply_edit(recording, rng.choice(users), word, text, flagged=["old"])
        if step % 3 == 0:
            update_stale_summaries(math.inf)
        points, stored = compute_progress(Recording.objects.all()).points, Recording.objects.get()
        expected_seconds = stored.manual_seconds - stored.flagged_seconds
        assert (points[-1].checked_seconds if points else 0) == pytest.approx(expected_seconds)


def test_pages_report_recordings_that_are_not_counted_yet(collection, reviewer_client):
    segment = build_segment("a b c d e", 1, origin=Origin.IMPORTED, check=Check.ACCEPTED)
    for _ in range(MAX_COMPUTED_SUMMARY_COUNT + 2):
        create_recording(collection, segment)
    for expected_text in ("2 recordings are still being", "1 recording is still being"):
        for url in ("/c/tapes/", "/c/tapes/people/"):
            assert expected_text in reviewer_client.get(url).text
        assert not update_stale_summaries(timeout=0)
    assert "still being" not in reviewer_client.get("/c/tapes/").text
    assert update_stale_summaries(math.inf)


def test_query_counts_do_not_grow_with_users_and_recordings(collection, owner_client):
    def add_rows(name):
        recording = create_recording(collection, build_segment("on the farm", 1, confidence=0.1))
        for user, word in ((create_user(name, collection, Role.VOLUNTEER), "on"), (owner, "the")):
            apply_edit(recording, user, word, word)
            claim_recording(recording, user)
        apply_edit(recording, create_user(name), "farm", "barn", flagged=["barn"])

    def count_queries(url):
        with CaptureQueriesContext(connection) as queries:
            assert owner_client.get(url).status_code == 200
        return len(queries)

    owner = owner_client.user
    urls = ["/", "/api/me/claims/", "/c/tapes/", f"/c/tapes/people/{owner.pk}/"]
    for prefix in ("/c/tapes/", "/api/collections/tapes/"):
        urls += [f"{prefix}people/", f"{prefix}todo/"]
    add_rows("one")
    initial_counts = {url: count_queries(url) for url in urls}
    add_rows("two")
    add_rows("three")
    assert {url: count_queries(url) for url in urls} == initial_counts


@pytest.mark.parametrize("day_count", [0, 1, 29, 30, 31, 365, 4000])
def test_samples_run_from_zero_to_the_total_today(day_count):
    today = date(2026, 3, 1)
    samples = sample_progress([ProgressPoint(today - timedelta(days=day_count), 60)], today)
    assert (samples[0].checked_seconds, samples[-1]) == (0, (today, 60))
    assert 7 <= len(samples) <= 31
