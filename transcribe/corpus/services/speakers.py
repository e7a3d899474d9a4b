"""Creating, assigning and renaming speakers."""

import regex
from django.db import transaction
from django.db.models import Q

from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment, Speaker
from transcribe.corpus.services.change_log import open_change_writer

MAX_SPEAKER_NAME_LENGTH = 200
# The anonymous labels that diarization tools and transcribers write: "SPEAKER_01", "S2", "A".
UNNAMED_SPEAKER_PATTERN = regex.compile(
    r"(?i)(speaker|spk|spkr|mluvčí|voice|unknown|s)?[\W_]*(\d*|\p{Latin})"
)


def get_or_create_speaker(recording: Recording, name: str) -> Speaker | None:
    """Return the speaker called `name`, or None if `name` is blank.

    An anonymous label is scoped to `recording`, and any other name to its collection.
    """
    name = name.strip()[:MAX_SPEAKER_NAME_LENGTH]
    if not name:
        return None
    speaker, _is_created = Speaker.objects.get_or_create(
        collection_id=recording.collection_id,
        recording=recording if UNNAMED_SPEAKER_PATTERN.fullmatch(name) else None,
        name=name,
    )
    return speaker


def set_segment_speaker(recording: Recording, segment_filter: Q, name: str, author: User) -> None:
    """Assign the segments that match `segment_filter` to the speaker `name`, as one change."""
    with open_change_writer(recording.pk) as writer:
        speaker = get_or_create_speaker(recording, name)
        for segment in Segment.objects.filter(segment_filter, recording=recording):
            segment.speaker = speaker
            writer.update_segment(segment, segment.words, removed=segment.removed)
        writer.commit(Change.Kind.SPEAKER, author)


@transaction.atomic
def rename_speaker(speaker: Speaker, name: str, author: User) -> None:
    """Rename `speaker`. For an anonymous label, reassign its segments to the speaker `name`."""
    if speaker.recording:
        set_segment_speaker(speaker.recording, Q(speaker=speaker), name, author)
        return
    duplicates = speaker.collection.speakers.filter(recording=None, name=name)
    if duplicates.exclude(pk=speaker.pk).exists():
        raise ServiceError("The collection already has a speaker called “%(name)s”.", name=name)
    speaker.name = name
    speaker.save(update_fields=["name"])
