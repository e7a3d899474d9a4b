"""An admin's override that accepts imported words which did not pass verification."""

from dataclasses import replace

from timedtext.records import Check, Origin, Word
from transcribe.accounts.models import User
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.word_rows import is_flagged_import


def trust_imported_words(recording: Recording, admin: User | None) -> None:
    """Accept every imported word, as one confirmation that can be undone."""
    with open_change_writer(recording.pk) as writer:
        flagged_segments = [
            segment
            for segment in recording.segments.filter(removed=False)
            if any(map(is_flagged_import, segment.rows))
        ]
        for segment in flagged_segments:
            writer.update_segment(segment, map(_accept_if_imported, segment.words))
        if flagged_segments:
            writer.commit(Change.Kind.CONFIRMATION, admin)


def _accept_if_imported(word: Word) -> Word:
    return replace(word, check=Check.ACCEPTED) if word.origin is Origin.IMPORTED else word
