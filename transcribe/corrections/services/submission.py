"""Validate a submitted edit, save it as pending, and queue its verification."""

import logging
from itertools import pairwise
from typing import Any
from uuid import UUID

from django.db import transaction

from timedtext.tokenizer import to_wordform
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.corpus.selectors.recordings import get_recording_for_update
from transcribe.corpus.selectors.segments import list_segments_by_id
from transcribe.corpus.selectors.speakers import get_speaker_names
from transcribe.corpus.selectors.visibility import is_member
from transcribe.corpus.word_rows import REDACTED_TEXT, join_row_text
from transcribe.corrections.limits import MAX_EDIT_DURATION_SECONDS
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.anchoring import OVERLAP_TOLERANCE_SECONDS, get_edit_selection
from transcribe.corrections.selectors.edits import find_edit_by_key
from transcribe.corrections.selectors.selections import SelectedPart, locate_selection
from transcribe.corrections.services.queueing import queue_verification

logger = logging.getLogger(__name__)

# The request fields that are stored unchanged.
COPIED_FIELDS = ("key", "base_revision", "word_ids", "left_id", "right_id", "start", "end", "text")


def submit_edit(recording: Recording, author: User, **fields: Any) -> tuple[Edit, bool]:
    """Return the edit that has `fields["key"]`, and whether this call created it.

    `fields` is the validated data of `NewEditSerializer`.
    """
    if duplicate := _find_duplicate(recording, author, fields["key"]):
        return duplicate, False
    edit = _build_edit(recording, author, fields)
    if fields.get("builds_on"):
        edit.builds_on = recording.edits.filter(author=author, key=fields["builds_on"]).first()
    with transaction.atomic():
        # Check again under the lock, for a concurrent retry and for a new restriction.
        locked_recording = get_recording_for_update(recording.pk)
        if duplicate := _find_duplicate(recording, author, fields["key"]):
            return duplicate, False
        if locked_recording and locked_recording.restricted != recording.restricted:
            return submit_edit(locked_recording, author, **fields)
        edit.save()
        if fields.get("replaces"):
            replaced = recording.edits.filter(author=author, key=fields["replaces"], change=None)
            replaced.update(dismissed=True, in_review=False)
        queue_verification(edit.pk)
    logger.info("%s was saved: key %s, recording %s", edit, edit.key, recording.pk)
    return edit, True


def _find_duplicate(recording: Recording, author: User, key: UUID) -> Edit | None:
    edit = find_edit_by_key(key)
    if edit and (edit.author_id, edit.recording_id) != (author.pk, recording.pk):
        raise ServiceError("That key belongs to another edit.")
    return edit


def _build_edit(recording: Recording, author: User, fields: dict[str, Any]) -> Edit:
    """Return an unsaved edit, or raise if `fields` do not fit the recording."""
    if not recording.revision:
        raise ServiceError("This recording is still being imported.")
    if fields["base_revision"] > recording.revision:
        raise ServiceError("The recording has no such revision.")
    values = {name: fields[name] for name in COPIED_FIELDS if name in fields}
    edit = Edit(recording=recording, author=author, **values)
    parts = []
    if fields.get("segment"):
        parts = _locate_in_segments(edit, [fields["segment"], *fields.get("next_segments", ())])
    elif edit.word_ids:
        raise ServiceError("Say which segment the words are in.")
    elif fields.get("speaker") in get_speaker_names(recording, author):
        edit.speaker_id = fields["speaker"]
    if edit.start is None or edit.end is None or edit.start > min(edit.end, recording.duration):
        raise ServiceError("The edit needs a start and an end within the recording.")
    edit.end = min(edit.end, recording.duration)
    if edit.end - edit.start > MAX_EDIT_DURATION_SECONDS:
        raise ServiceError(
            "An edit may cover %(seconds)d seconds at most. Send it in parts.",
            seconds=MAX_EDIT_DURATION_SECONDS,
        )
    is_restricted_gap = not edit.word_ids and recording.is_restricted(edit.start, edit.end)
    if is_restricted_gap or (recording.restricted and REDACTED_TEXT in edit.old_text):
        raise ServiceError("This passage is restricted, and can have no text.")
    # Through an old base revision, `old_text` would show a non-member any text of the history.
    is_stale = any(part.was_changed_by_other(author) for part in parts)
    if is_stale and not is_member(recording.collection, author):
        edit.old_text = ""
    for occurrence, respelling in fields.get("sounds_like", {}).items():
        # This raises LexiconError for a respelling that the worker could not parse.
        load_collection_language(recording.collection).read_respelling(respelling)
        edit.sounds_like[to_wordform(occurrence)] = respelling
    return edit


def _locate_in_segments(edit: Edit, segment_ids: list[int]) -> list[SelectedPart]:
    """Set the segments, `old_text`, `start` and `end` on `edit`, from the words that it names."""
    segments = list_segments_by_id(segment_ids)
    if [segment.recording_id for segment in segments] != [edit.recording_id] * len(segment_ids):
        raise ServiceError("The recording has no such segment.")
    edit.segment, edit.next_segment_ids = segments[0], segment_ids[1:]
    parts = locate_selection(get_edit_selection(edit), segments)
    if parts is None or any(
        right.rows[0].start < left.rows[-1].end - OVERLAP_TOLERANCE_SECONDS
        or right.segment == left.segment
        for left, right in pairwise(parts)
    ):
        raise ServiceError("Those words do not stand side by side in that segment.")
    if old_rows := [row for part in parts for row in part.rows]:
        edit.old_text = join_row_text(old_rows)
        edit.start, edit.end = old_rows[0].start, max(old_rows[0].start, old_rows[-1].end)
    else:
        rows, index = parts[0].segment_rows, parts[0].word_range.start
        gap_start = rows[index - 1].end if index else segments[0].start
        gap_end = rows[index].start if index < len(rows) else segments[0].end
        edit.start, edit.end = sorted([gap_start, gap_end])
    return parts
