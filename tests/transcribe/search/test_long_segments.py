from importlib import import_module

import pytest
from django.apps import apps

from tests.transcribe.search.helpers import (
    assert_matches,
    create_text_recording,
    search_matches,
    update_segment,
)
from transcribe.search.analysis import segments
from transcribe.search.analysis.documents import MAX_ENTRY_COUNT
from transcribe.search.selectors.indexes import count_stale_recordings
from transcribe.search.services.indexing import index_stale_recordings

pytestmark = pytest.mark.usefixtures("search_backend")

LONG_TEXT = "horse " + "and " * MAX_ENTRY_COUNT + "red horse^ stone bridge horse"


def test_hits_past_the_entry_limit_are_found_and_counted(collection, member_client):
    create_text_recording(collection, "Ann: Horse", f"Bob: {LONG_TEXT}", "Ann: horses")
    expected_hits = {
        "horse": ["Horse", "horse", "horse", "horse", "horses"],
        '"stone bridge"': ["stone bridge"],
        '"red horse stone bridge horse"': ["red horse stone bridge horse"],
        '"red bridge"': [],
        "horse NOT bridge": ["Horse", "horses"],
        'stone NOT "red bridge"': ["stone"],
        "brid*": ["bridge"],
        "/s t oʊ/": ["stone"],
    }
    assert_matches(member_client, expected_hits)
    assert search_matches(member_client, "horse", origin="manual") == ["horse"]
    assert search_matches(member_client, "horse", speaker="Ann") == ["Horse", "horses"]
    first_page = member_client.get("/api/search/", {"q": "and"}).json()
    assert (first_page["total"], first_page["exact"]) == (MAX_ENTRY_COUNT, True)


def test_shortened_segment_is_counted_once(collection, member_client):
    recording = create_text_recording(collection, LONG_TEXT)
    update_segment(recording, 0, "stone bridge")
    assert search_matches(member_client, "bridge") == ["bridge"]


def test_migration_reindexes_truncated_segments(collection, member_client, monkeypatch):
    with monkeypatch.context() as patch:
        # Like release 0.1.0, index only the segment's beginning.
        patch.setattr(segments, "build_summary_entry", lambda entries: entries[0])
        create_text_recording(collection, LONG_TEXT)
    create_text_recording(collection, "short")
    assert search_matches(member_client, "bridge") == []
    migration = import_module("transcribe.search.migrations.0002_reindex_long_segments")
    migration.mark_long_segments_stale(apps, None)
    assert count_stale_recordings() == 1
    index_stale_recordings()
    assert_matches(member_client, {"bridge": ["bridge"], "horse": ["horse"] * 3})
