"""A restriction with an end date is lifted on that day, and no earlier, also after a restore."""

from datetime import date, timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from benchmarks.harness.waiting import wait_until
from tests.transcribe.transcripts import find_word, get_recording_text
from transcribe.core.storage import file_storage
from transcribe.corpus.models.recording import Recording
from transcribe.operations.privacy.journal import JOURNAL_DIRECTORY, read_journal_records
from transcribe.restrictions.models import Restriction
from transcribe.restrictions.services.expiry import (
    lift_all_due_restrictions,
    start_lifting_due_restrictions,
)
from transcribe.restrictions.services.restrictions import create_restriction, set_end_date

END_DATE, LATER_DATE = date(2998, 1, 1), date(2999, 1, 1)


@pytest.fixture(autouse=True)
def empty_journal():
    file_storage.remove_entry(JOURNAL_DIRECTORY)


@pytest.fixture
def set_today(monkeypatch):
    return lambda today: monkeypatch.setattr(timezone, "localdate", lambda: today)


def restrict_word(recording, wordform, ends_on):
    word = find_word(recording, wordform)
    return create_restriction(recording, (word.start, word.end), "", None, ends_on)


def list_journaled_end_dates():
    return sorted(str(record.ends_on) for record in read_journal_records(file_storage))


def test_only_due_restrictions_are_lifted(recording, set_today):
    restrict_word(recording, "doll", END_DATE)
    restrict_word(recording, "lurwick", None)
    set_today(END_DATE - timedelta(1))
    assert lift_all_due_restrictions() and "doll" not in get_recording_text(recording)

    set_today(END_DATE)
    start_lifting_due_restrictions()
    wait_until(lambda: list_journaled_end_dates() == ["None"])

    text = get_recording_text(recording)
    assert "doll" in text and "Lurwick" not in text


def test_failed_lift_leaves_the_passage_restricted(recording, set_today):
    restrict_word(recording, "doll", END_DATE)
    restrict_word(recording, "lurwick", None)
    Recording.objects.update(playback="missing")
    set_today(END_DATE)
    assert not lift_all_due_restrictions()
    assert Restriction.objects.count() == 2 and "doll" not in get_recording_text(recording)


def test_api_sets_an_end_date_and_repeating_a_restriction_never_shortens_it(
    recording, owner_client
):
    url = f"/api/recordings/{recording.pk}/restrictions/"

    def post_end_date(target_url, ends_on):
        body = {"start": 1, "end": 2, "ends_on": ends_on}
        return owner_client.post(target_url, body, "application/json").json()

    assert "must be after today" in post_end_date(url, timezone.localdate())["detail"]
    restriction = post_end_date(url, END_DATE)
    assert restriction["ends_on"] == "2998-01-01"
    assert post_end_date(url, None) == restriction | {"ends_on": None}
    assert post_end_date(url, END_DATE)["ends_on"] is None
    assert post_end_date(f"{url}{restriction['id']}/end-date/", END_DATE) == restriction
    assert list_journaled_end_dates() == ["2998-01-01"]


def test_restore_keeps_later_end_dates(recording, doslova_cli, tmp_path, monkeypatch, set_today):
    monkeypatch.setattr("transcribe.search.services.rebuilding.GRACE_SECONDS", 0)
    postponed_restriction = restrict_word(recording, "doll", END_DATE)
    doslova_cli("backup", tmp_path / "old.zip")
    set_end_date(postponed_restriction, None)
    restrict_word(recording, "lurwick", LATER_DATE)
    restrict_word(recording, "kettle", END_DATE)
    call_command("flush", interactive=False)

    set_today(END_DATE)
    result = doslova_cli("restore", tmp_path / "old.zip")
    lift_all_due_restrictions()

    assert result.exit_code == 0, result.output
    text = get_recording_text(Recording.objects.get())
    assert [word in text for word in ("doll", "Lurwick", "kettle")] == [False, False, True]
    assert list_journaled_end_dates() == ["2999-01-01", "None"]
