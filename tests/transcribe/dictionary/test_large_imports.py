import pytest
from django.db import connection

from lexicon import dictionary
from transcribe.dictionary.selectors.lexicons import build_lexicon_without, get_shared_lexicon
from transcribe.dictionary.services import (
    IMPORT_BATCH_SIZE,
    add_entry,
    import_entries,
    retire_entry,
)

PHONES = ("m", "u", "d", "i")


def build_entries(count):
    return [dictionary.Entry(0, f"word{chr(0x4E00 + index)}", PHONES) for index in range(count)]


def test_import_commits_each_batch_and_resumes_after_an_interruption(collection, reviewer_client):
    entries = build_entries(2 * IMPORT_BATCH_SIZE + 1)

    def interrupt_after_first_batch():
        for entry in entries[: IMPORT_BATCH_SIZE + 1]:
            assert not connection.in_atomic_block
            yield entry
        raise KeyboardInterrupt

    assert not list(get_shared_lexicon(collection).wordforms)
    with pytest.raises(KeyboardInterrupt):
        import_entries(collection, interrupt_after_first_batch(), reviewer_client.user)
    assert len(list(get_shared_lexicon(collection).wordforms)) == IMPORT_BATCH_SIZE
    added_count = import_entries(collection, entries, reviewer_client.user)
    assert added_count == IMPORT_BATCH_SIZE + 1
    assert len(list(get_shared_lexicon(collection).wordforms)) == len(entries)


def test_single_changes_do_not_reload_imported_entries(collection, reviewer_client, monkeypatch):
    import_entries(collection, build_entries(200), reviewer_client.user)
    get_shared_lexicon(collection)
    new_entry = dictionary.Entry(0, "zyx", PHONES)
    add_entry(collection, new_entry, reviewer_client.user)
    retire_entry(collection.entries.earliest("pk"))

    loaded_rows, entry_class = [], dictionary.Entry
    monkeypatch.setattr(
        dictionary, "Entry", lambda *row: loaded_rows.append(row) or entry_class(*row)
    )
    assert get_shared_lexicon(collection).get_phone_variants("zyx")[0] == PHONES
    assert len(loaded_rows) == 2


def test_cached_lexicon_equals_a_full_load_after_each_change(collection, reviewer_client):
    def get_pronunciations(lexicon):
        return sorted(lexicon.wordforms), lexicon.pronounce(["zyx", "zyxes", "wug"])

    def assert_cache_is_current():
        expected = get_pronunciations(build_lexicon_without(collection, ()))
        assert get_pronunciations(get_shared_lexicon(collection)) == expected

    imported_entry = dictionary.Entry(0, "zyx", PHONES)
    import_entries(collection, [imported_entry], reviewer_client.user)
    assert_cache_is_current()
    retire_entry(collection.entries.get())
    assert_cache_is_current()
    assert PHONES not in get_shared_lexicon(collection).get_phone_variants("zyx")
    for phones in (("z", "i"), PHONES):
        add_entry(collection, dictionary.Entry(0, "zyx", phones), reviewer_client.user)
        assert_cache_is_current()
    import_entries(collection, [dictionary.Entry(0, "wug", PHONES)], reviewer_client.user)
    assert_cache_is_current()
