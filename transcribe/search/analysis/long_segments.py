"""Indexing of a segment with more than MAX_ENTRY_COUNT entries.

Such a segment has a single summary entry with all of its keys, at distances that no ordinary plan
uses. The summary only selects candidates: their hits are matched and counted in the text.
"""

from collections.abc import Iterable

from transcribe.search.analysis.keys import MAX_WINDOW_SIZE

# A key starts with its distance as one digit, so twice this must not exceed 10.
SUMMARY_DISTANCE_OFFSET = MAX_WINDOW_SIZE
# Every summary entry has this key, at distance 0.
SUMMARY_MARKER = "x"


def build_summary_entry(entries: Iterable[bytes]) -> bytes:
    keys = {key for entry in entries for key in entry.decode().split()}
    shifted_keys = (f"{int(key[0]) + SUMMARY_DISTANCE_OFFSET}{key[1:]}" for key in sorted(keys))
    return " ".join([f"0{SUMMARY_MARKER}", *shifted_keys]).encode()
