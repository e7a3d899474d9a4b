"""Queries for submitted edits."""

from uuid import UUID

from transcribe.accounts.models import User
from transcribe.core.raw_queries import fetch_first
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.recordings import get_recording_by_id
from transcribe.corrections.models import Edit

APPLIED_STATES = (Edit.State.ACCEPTED, Edit.State.FLAGGED)
# Listed, rather than negated, so that the query uses the index on (recording, author, state).
OPEN_STATES_SQL = ", ".join(f"'{state}'" for state in Edit.State if state not in APPLIED_STATES)
PENDING_EDITS_SQL = (
    f"FROM corrections_edit WHERE state = '{Edit.State.PENDING}' AND NOT is_imported"
)


def list_open_edits(recording: Recording, user: User | None) -> list[Edit]:
    """Return the user's edits that are neither applied nor dismissed, oldest first."""
    if user is None:
        return []
    sql = (
        "SELECT * FROM corrections_edit WHERE recording_id = %s AND author_id = %s"
        f" AND state IN ({OPEN_STATES_SQL}) AND NOT dismissed AND NOT is_imported ORDER BY id"
    )
    edits = list(Edit.objects.raw(sql, [recording.pk, user.pk]))
    for edit in edits:
        edit.recording = recording
    return edits


def find_edit_by_key(key: UUID) -> Edit | None:
    """Return the edit with its change loaded."""
    sql = "SELECT * FROM corrections_edit WHERE key = %s AND NOT is_imported"
    edit = fetch_first(Edit.objects, sql, key.hex)
    if edit and edit.change_id:
        sql = "SELECT * FROM corpus_change WHERE id = %s"
        edit.change = fetch_first(Change.objects, sql, edit.change_id)
    return edit


def find_pending_edit(edit_id: int) -> Edit | None:
    """Return the edit with its recording, collection and author loaded."""
    edit = fetch_first(Edit.objects, f"SELECT * {PENDING_EDITS_SQL} AND id = %s", edit_id)
    if edit is None or (recording := get_recording_by_id(edit.recording_id)) is None:
        return None
    edit.recording = recording
    sql = "SELECT * FROM accounts_user WHERE id = %s"
    if author := fetch_first(User.objects, sql, edit.author_id):
        edit.author = author
    return edit


def list_pending_edit_ids() -> list[int]:
    return [edit.pk for edit in Edit.objects.raw(f"SELECT id {PENDING_EDITS_SQL}")]


def is_edit_pending(edit_id: int) -> bool:
    return bool(fetch_first(Edit.objects, f"SELECT id {PENDING_EDITS_SQL} AND id = %s", edit_id))


def lock_pending_edit(edit_id: int) -> bool:
    """Lock the edit's row until the transaction ends. Return False if it is not pending."""
    edits = Edit.objects.filter(state=Edit.State.PENDING).select_for_update(no_key=True)
    return bool(edits.filter(pk=edit_id).values_list("pk"))
