"""Names and merges the speakers of one recording."""

from django.db.models import Q

from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.services.speakers import set_segment_speaker


def name_speaker(recording: Recording, speaker_id: int, name: str, author: User) -> None:
    """Give all of a speaker's segments in `recording` to `name`. A name in use merges the two."""
    if not name.strip():
        raise ServiceError("Type the speaker's name.")
    with open_change_writer(recording.pk):
        if not recording.segments.filter(speaker=speaker_id, removed=False).exists():
            raise ServiceError("That speaker has no sentence here any more. Nothing was changed.")
        set_segment_speaker(recording, Q(speaker=speaker_id), name, author)
