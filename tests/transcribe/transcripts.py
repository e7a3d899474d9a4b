"""Helpers that read a recording's stored transcript."""

from transcribe.corpus.trust import compute_trust_mask
from transcribe.corpus.word_rows import join_row_text


def get_recording_text(recording):
    segments = recording.segments.filter(removed=False).order_by("start")
    return " ".join(join_row_text(segment.rows) for segment in segments)


def find_word(recording, wordform):
    """Return the first stored word with this wordform."""
    segments = recording.segments.order_by("start")
    return next(word for segment in segments for word in segment.words if word.wordform == wordform)


def get_trusted_wordforms(recording):
    return [
        word.wordform
        for segment in recording.segments.order_by("start")
        for word, is_trusted in zip(segment.words, compute_trust_mask(segment.words), strict=True)
        if is_trusted
    ]
