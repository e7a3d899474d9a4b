import zlib
from compression import zstd

import pytest

from benchmarks.harness.waiting import wait_until
from tests.transcribe.search.helpers import (
    assert_matches,
    create_text_recording,
    search_matches,
    update_segment,
)
from tests.transcribe.transcripts import find_word
from transcribe.corpus.models import Collection
from transcribe.search.analysis.documents import IndexDocument, SegmentKey
from transcribe.search.backends import fts_tables
from transcribe.search.backends.fts import FtsBackend
from transcribe.search.exceptions import IndexMissingError
from transcribe.search.models import Index
from transcribe.search.query.plans import QueryPlan, TermConstraint
from transcribe.search.selectors.indexes import get_backend
from transcribe.search.selectors.scope import SearchScope
from transcribe.search.services import rebuilding
from transcribe.search.services.indexing import index_stale_recordings, is_indexing
from transcribe.search.services.searching import open_search
from transcribe.serving.scheduler import run_periodic_tasks


def count_entries(index, recording_id, key):
    """Return the number of entries with `key`, queried directly from the backend."""
    pattern = (TermConstraint(0, frozenset([key])),)
    return get_backend(index).count_hits(QueryPlan([recording_id], (pattern,)), limit=99)


def test_accepted_edit_replaces_the_old_word_in_the_index(
    search_backend, recording, volunteer_client
):
    assert search_matches(volunteer_client, "doll") == ["doll"]
    volunteer_client.edit_text(recording, "doll", "dog")
    assert search_matches(volunteer_client, "doll") == []

    (hit,) = volunteer_client.get("/api/search/", {"q": "dog"}).json()["hits"]
    dog = find_word(recording, "dog")
    assert (hit["start"], hit["manual"]) == (dog.start, True)
    assert hit["url"] == f"/r/{recording.pk}/?t={dog.start}&word={dog.id}&play=1"


def test_change_updates_phrases_that_start_in_earlier_segments(
    search_backend, collection, member_client
):
    recording = create_text_recording(collection, "one two", "three", "four", "five six")
    update_segment(recording, 3, "nine six")
    assert_matches(
        member_client,
        {'"two three four five"': [], '"two three four nine"': ["two three four nine"]},
    )
    update_segment(recording, 1, speaker_name="Bob")
    assert_matches(member_client, {'"two three"': [], '"two four"': ["two four"]})
    assert search_matches(member_client, "three", speaker="Bob") == ["three"]
    update_segment(recording, 2, removed=True)
    assert_matches(member_client, {"four": [], '"two nine"': ["two nine"]})


def test_older_revision_does_not_overwrite_a_newer_one(search_backend, collection):
    recording = create_text_recording(collection, "old")
    index, segment_key = Index.objects.get(), SegmentKey(recording.pk, 0)
    get_backend(index).store_documents([IndexDocument(segment_key, 0, [b"0lnew"])], 3)
    get_backend(index).store_documents([IndexDocument(segment_key, 0, [b"0llate"])], 2)
    get_backend(index).refresh_index()
    assert [count_entries(index, recording.pk, key) for key in ("lold", "lnew", "llate")] == [
        0,
        1,
        0,
    ]


def test_deleted_recording_is_removed_from_the_index(search_backend, collection):
    retained_recording = create_text_recording(collection, "secret")
    deleted_recording = create_text_recording(collection, "secret")
    deleted_id = deleted_recording.pk
    deleted_recording.delete()
    index_stale_recordings()
    index = Index.objects.get()
    assert (
        count_entries(index, retained_recording.pk, "lsecret"),
        count_entries(index, deleted_id, "lsecret"),
    ) == (1, 0)


def test_lost_index_is_rebuilt(search_backend, collection, member_client):
    recording = create_text_recording(collection, "red fox")
    get_backend(Index.objects.get()).drop_index()
    update_segment(recording, 0, "red hen")
    assert not index_stale_recordings()
    assert index_stale_recordings()
    assert search_matches(member_client, "red") == ["red"]

    get_backend(Index.objects.get()).drop_index()
    assert "being made anew" in member_client.get("/search/", {"q": "red"}).text
    assert search_matches(member_client, "hen") == ["hen"]


def test_page_reports_a_stale_recording_until_it_is_indexed(collection, member_client):
    create_text_recording(collection, *["fox"] * 150, indexed=False)
    assert "1 recording is still being indexed" in member_client.get("/search/", {"q": "fox"}).text
    index_stale_recordings()
    assert member_client.get("/api/search/", {"q": "fox"}).json()["unindexed"] == 0


def test_search_is_available_during_a_rebuild_and_includes_concurrent_edits(
    search_backend, collection, member_client, monkeypatch
):
    monkeypatch.setattr(rebuilding, "GRACE_SECONDS", 0)
    first_recording = create_text_recording(collection, "fox")
    create_text_recording(collection, "fox")
    old_index, hit_counts = Index.objects.get(), []

    def edit_and_search(completed_fraction):
        if completed_fraction == 0.5:
            update_segment(first_recording, 0, "fox and fox")
        hit_counts.append(len(search_matches(member_client, "fox")))

    with open_search("fox", SearchScope(Collection.objects.all())) as results:
        rebuilding.rebuild_index(edit_and_search)
        assert len(list(results.iter_hits())) == 3
    assert hit_counts == [2, 3, 3]
    assert Index.objects.get().name != old_index.name
    with pytest.raises(IndexMissingError):
        count_entries(old_index, first_recording.pk, "lfox")


def test_reindex_command_replaces_a_corrupt_file(
    collection, member_client, doslova_cli, settings, monkeypatch
):
    monkeypatch.setattr(rebuilding, "GRACE_SECONDS", 0)
    settings.SEARCH_URL = ""
    create_text_recording(collection, "fox")
    (settings.DATA_DIRECTORY / "search" / f"{Index.objects.get().name}.sqlite3").write_text(
        "damaged" * 99
    )
    assert "doslova reindex" in member_client.get("/search/", {"q": "fox"}).text
    assert doslova_cli("reindex").exit_code == 0
    assert search_matches(member_client, "fox") == ["fox"]


def test_reindex_leaves_no_free_pages(collection, settings, monkeypatch):
    monkeypatch.setattr(rebuilding, "GRACE_SECONDS", 0)
    monkeypatch.setattr(fts_tables, "BULK_BATCH_ENTRY_COUNT", 1)
    settings.SEARCH_URL = ""
    for prefix in "abc":
        create_text_recording(collection, " ".join(f"{prefix}{index}" for index in range(500)))
    rebuilding.rebuild_index(lambda fraction: None)
    with get_backend(Index.objects.get()).share_connection() as database:
        assert database.execute("PRAGMA freelist_count").fetchone() == (0,)


def test_entries_may_contain_characters_that_json_escapes(tmp_path):
    backend = FtsBackend(tmp_path / "index.sqlite3")
    backend.create_index()
    key, plan = SegmentKey(1, 1), QueryPlan([1], ((TermConstraint(0, frozenset(["lž"])),),))
    entries = [b'0p","\\n\x01 ' + "0lž".encode(), b"0p\\", "0lž".encode()]
    backend.store_documents([IndexDocument(key, 0, entries)], 1)
    assert backend.count_hits(plan, 10) == 2
    backend.store_documents([IndexDocument(key, 0, [])], 2)
    assert backend.count_hits(plan, 10) == 0


def test_edits_succeed_during_a_server_outage_and_are_indexed_afterward(
    search_proxy, recording, volunteer_client
):
    search_proxy.is_down = True
    assert volunteer_client.edit_text(recording, "doll", "dog")["state"] == "accepted"
    assert not index_stale_recordings()
    assert volunteer_client.get("/api/search/", {"q": "dog"}).status_code == 503
    assert "does not answer" in volunteer_client.get("/search/", {"q": "dog"}).text

    search_proxy.is_down = False
    wait_until(
        lambda: run_periodic_tasks() or count_entries(Index.objects.get(), recording.pk, "ldog")
    )
    wait_until(lambda: not is_indexing())


def test_unresponsive_server_blocks_neither_periodic_tasks_nor_edits(
    search_proxy, recording, volunteer_client
):
    search_proxy.unblocked.clear()
    search_proxy.request_received.clear()
    assert volunteer_client.edit_text(recording, "doll", "dog")["state"] == "accepted"
    assert not search_proxy.request_received.is_set()
    run_periodic_tasks()
    assert search_proxy.request_received.wait(60)
    run_periodic_tasks()
    assert volunteer_client.edit_text(recording, "scary", "skerry")["state"] != "pending"
    assert is_indexing()
    search_proxy.unblocked.set()
    wait_until(lambda: not is_indexing())
    assert search_matches(volunteer_client, "dog") == ["dog"]


def test_rebuild_writes_every_batch(collection, member_client, monkeypatch):
    monkeypatch.setattr(fts_tables, "BULK_BATCH_ENTRY_COUNT", 3)
    monkeypatch.setattr(rebuilding, "GRACE_SECONDS", 0)
    for text in ("one bridge", "two", "a bridge and a bridge", "last bridge"):
        create_text_recording(collection, text)
    rebuilding.rebuild_index(lambda fraction: None)
    assert search_matches(member_client, "bridge") == ["bridge"] * 4


def test_segment_compressed_by_release_0_1_0_is_replaced(collection):
    recording = create_text_recording(collection, "old")
    index = Index.objects.get()
    with get_backend(index).share_connection() as database:
        [(blob,)] = database.execute("SELECT entries FROM segments")
        database.execute("UPDATE segments SET entries = ?", [zlib.compress(zstd.decompress(blob))])
    update_segment(recording, 0, "new")
    index_stale_recordings()
    assert [count_entries(index, recording.pk, key) for key in ("lold", "lnew")] == [0, 1]
