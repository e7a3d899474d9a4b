"""What the scheduler compares each second, and what it leaves to a sweep."""

import pytest

from benchmarks.harness.waiting import wait_until
from tests.transcribe.search.helpers import create_text_recording, search_matches, update_segment
from transcribe.search.models import Index, Indexed
from transcribe.search.selectors import indexes
from transcribe.search.services import indexing, rebuilding
from transcribe.serving import scheduler


@pytest.fixture(autouse=True)
def use_fts_backend(settings):
    settings.SEARCH_URL = ""


def run_tick():
    scheduler.run_periodic_tasks()
    wait_until(lambda: not indexing.is_indexing())
    return dict(Indexed.objects.values_list("recording", "revision"))


def test_tick_indexes_recent_changes_and_a_sweep_indexes_the_others(collection, monkeypatch):
    monkeypatch.setattr(indexes, "RECENT_CHANGE_COUNT", 1)
    monkeypatch.setattr(indexing, "MAX_COOLDOWN_SECONDS", 0)
    monkeypatch.setattr(scheduler, "SWEEP_INTERVAL_SECONDS", 3600)
    monkeypatch.setattr(scheduler, "_next_sweep_time", 0)
    older, newer, deleted = (create_text_recording(collection, "fox") for _ in range(3))
    deleted_id = deleted.pk
    run_tick()

    deleted.delete()
    update_segment(older, 0, "hen")
    update_segment(newer, 0, "hen")
    assert run_tick() == {older.pk: 1, newer.pk: 2, deleted_id: 1}

    monkeypatch.setattr(scheduler, "_next_sweep_time", 0)
    assert run_tick() == {older.pk: 2, newer.pk: 2}


def test_rebuilt_index_accepts_changes(collection, member_client, monkeypatch):
    monkeypatch.setattr(rebuilding, "GRACE_SECONDS", 0)
    recording = create_text_recording(collection, "red fox", "half-past 5", "red hen")
    old_index = Index.objects.get()
    rebuilding.rebuild_index(lambda fraction: None)
    assert Index.objects.get() != old_index
    assert search_matches(member_client, '"fox half past five red"') == ["fox half-past 5 red"]

    update_segment(recording, 1, "and")
    assert search_matches(member_client, '"fox half"') == []
    assert search_matches(member_client, '"fox and red"') == ["fox and red"]
