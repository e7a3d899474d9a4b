"""Builders of recordings with known word times."""

from tests.factories import create_stored_recording
from timedtext.records import Check, Origin, Phone, Segment, Word
from transcribe.corpus.models.recording import Split

WORD_SECONDS = 0.5


def build_segment(start, text, **word_fields):
    """Return a segment of contiguous words, which by default are imported and accepted."""
    word_fields = {"origin": Origin.IMPORTED, "check": Check.ACCEPTED, **word_fields}
    words = []
    for index, occurrence in enumerate(text.split()):
        word_start = start + index * WORD_SECONDS
        word_end = word_start + WORD_SECONDS
        phones = (Phone("a", word_start, word_end),)
        words.append(Word(occurrence, word_start, word_end, phones=phones, **word_fields))
    return Segment(start, words[-1].end, tuple(words))


def create_recording_in_split(collection, segments, split=Split.TEST):
    recording = create_stored_recording(collection, segments, aligner=False)
    recording.stretches.update(split=split)
    return recording
