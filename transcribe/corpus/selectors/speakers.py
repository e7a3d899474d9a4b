"""Speaker lookups."""

from transcribe.accounts.models import NO_ROLE, User
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Speaker

# Every poll runs this, so it includes the check of `is_member`. A member's condition is that of
# `SpeakerQuerySet.exclude_abandoned`.
SPEAKER_NAMES_SQL = f"""
    SELECT id, name FROM corpus_speaker AS speaker
    WHERE collection_id = %(collection)s AND (recording_id IS NULL OR recording_id = %(recording)s)
    AND CASE
        WHEN %(is_site_admin)s OR EXISTS (
            SELECT 1 FROM corpus_membership
            WHERE collection_id = %(collection)s AND user_id = %(user)s AND role > {NO_ROLE}
        )
        THEN EXISTS (SELECT 1 FROM corpus_segment WHERE speaker_id = speaker.id AND NOT removed)
            OR NOT EXISTS (SELECT 1 FROM corpus_patch WHERE speaker_id = speaker.id)
        ELSE id IN (
            SELECT speaker_id FROM corpus_segment WHERE recording_id = %(recording)s AND NOT removed
        )
    END
    ORDER BY name
"""


def get_speaker_names(recording: Recording, user: User | None) -> dict[int, str]:
    """Return names by id: the collection's named speakers, and the recording's own labels.

    Unless `user` is a member, return only those who speak in `recording`.
    """
    params = {
        "collection": recording.collection_id,
        "recording": recording.pk,
        "user": user.pk if user and not user.is_guest else 0,
        "is_site_admin": bool(user and user.is_superuser),
    }
    return {speaker.pk: speaker.name for speaker in Speaker.objects.raw(SPEAKER_NAMES_SQL, params)}
