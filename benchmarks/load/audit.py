"""Checks a site's stored data against the edits that it acknowledged to its clients.

Run it with `run_site_module`.
"""

import sys
import time
from collections import Counter

from benchmarks.load.client import create_homophone
from lexicon import languages
from transcribe.corpus.models.change import Change, Patch
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.history import is_consistent_with_log
from transcribe.corpus.word_rows import get_word_ids
from transcribe.corrections.models import Edit
from transcribe.search.query.plans import QueryPlan
from transcribe.search.query.targets import build_word_target
from transcribe.search.selectors.indexes import (
    count_stale_recordings,
    get_backend,
    get_configured_indexes,
)
from transcribe.search.services.indexes import create_index, delete_index
from transcribe.search.services.indexing import index_changed_segments

BACKGROUND_WORK_TIMEOUT_SECONDS = 300

# The text and the last observed state of each edit, by its key.
AcknowledgedEdits = dict[str, list[str]]


def wait_for_background_work() -> None:
    """Wait for pending verdicts and indexing. On timeout, the audit reports what remains."""
    deadline = time.monotonic() + BACKGROUND_WORK_TIMEOUT_SECONDS
    pending_edits = Edit.objects.filter(state=Edit.State.PENDING)
    while (pending_edits.exists() or count_stale_recordings()) and time.monotonic() < deadline:
        time.sleep(0.5)


def count_edit_inconsistencies(acknowledged_edits: AcknowledgedEdits) -> dict[str, int]:
    edits = {str(edit.key): edit for edit in Edit.objects.all()}
    patches = {(patch.change_id, patch.segment_id): patch for patch in Patch.objects.all()}
    lost_edits: list[tuple[object, ...]] = []
    applied_count = overwrite_count = 0
    for key, (text, state) in acknowledged_edits.items():
        edit = edits.get(key)
        if not edit or edit.text != text or state not in (Edit.State.PENDING, edit.state):
            lost_edits.append((key, text, state, edit and edit.state))
        elif edit.state in (Edit.State.ACCEPTED, Edit.State.FLAGGED):
            applied_count += 1
            patch = patches[edit.change_id or 0, edit.segment_id or 0]
            stored_words = [row.occurrence for row in patch.new]
            if text.split()[0] not in stored_words:
                lost_edits.append((key, text, edit.old_text, stored_words))
            removed_ids = set(get_word_ids(patch.old)) - set(get_word_ids(patch.new))
            overwrite_count += not removed_ids.issubset(edit.word_ids)
    for details in lost_edits:
        print("Lost:", *details, sep="\t", file=sys.stderr)
    changes = Change.objects.filter(kind__in=[Change.Kind.EDIT, Change.Kind.CONFIRMATION])
    no_verdict_states = (Edit.State.PENDING, Edit.State.FAILED)
    return {
        "acknowledged edits lost": len(lost_edits),
        "edits applied twice": changes.count() - applied_count,
        "edits that overwrote unseen words": overwrite_count,
        "edits with no verdict": sum(edit.state in no_verdict_states for edit in edits.values()),
        "transcripts that differ from their history": sum(
            not is_consistent_with_log(recording) for recording in Recording.objects.all()
        ),
    }


def count_misindexed_words(words: set[str]) -> int:
    """Compare the hit counts of `words` in the live index with those in a newly built one.

    It queries the back end directly, since a normal search would first update a stale index.
    """
    recording_ids = list(Recording.objects.order_by("pk").values_list("pk", flat=True))
    live_index = get_configured_indexes().get(live=True)
    reference_index = create_index(live=False)
    for recording_id in recording_ids:
        index_changed_segments(reference_index, recording_id)
    targets = (build_word_target(word, languages.load("en"), exact=True) for word in words)
    plans = [QueryPlan(recording_ids, target, (), None) for target in targets]
    actual_counts, expected_counts = (
        [get_backend(index).count_hits_by_speaker(plan) for plan in plans]
        for index in (live_index, reference_index)
    )
    delete_index(reference_index)
    assert any(expected_counts)
    count_pairs = zip(actual_counts, expected_counts, strict=True)
    return sum(actual != expected for actual, expected in count_pairs)


def main(acknowledged_edits: AcknowledgedEdits) -> dict[str, dict[str, int]]:
    """Return the count of each kind of inconsistency, and of the edits in each state."""
    wait_for_background_work()
    inconsistencies = count_edit_inconsistencies(acknowledged_edits)
    typed_words = {text.split()[0] for text, _state in acknowledged_edits.values()}
    affected_words = {*typed_words, *map(create_homophone, typed_words)}
    inconsistencies["words indexed incorrectly"] = count_misindexed_words(affected_words)
    state_counts = Counter(Edit.objects.values_list("state", flat=True))
    return {"inconsistencies": inconsistencies, "states": state_counts}
