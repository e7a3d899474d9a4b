"""Factories for recordings with a known transcript."""

from tests.factories import create_stored_recording
from timedtext.records import Check, Origin, Phone, Segment, Word
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.services.speakers import get_or_create_speaker


def build_segment(start, text, speaker="", word_seconds=0.5):
    """Return a segment of contiguous words. A word with the prefix "*" is manual."""
    words = []
    for index, token in enumerate(text.split()):
        span = start + index * word_seconds, start + (index + 1) * word_seconds
        fields = {"origin": Origin.TYPED, "check": Check.ACCEPTED} if token[0] == "*" else {}
        words.append(Word(token.lstrip("*"), *span, phones=(Phone("ə", *span),), **fields))
    return Segment(start, words[-1].end, tuple(words), speaker)


def create_recording_with_segments(collection, *segments, **fields):
    """Create a recording that has `segments` and their speakers, but no audio."""
    recording = create_stored_recording(collection, [], aligner=False, **fields)
    with open_change_writer(recording.pk) as writer:
        for segment in segments:
            speaker = get_or_create_speaker(recording, segment.speaker)
            writer.add_segment(segment.start, segment.end, segment.words, speaker and speaker.pk)
        writer.commit(Change.Kind.IMPORT)
    return Recording.objects.get(pk=recording.pk)
