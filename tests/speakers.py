"""Builders for tests of speaker detection."""

import wave

import numpy as np

from aligner.frames import FRAMES_PER_SECOND
from audio.decode import SAMPLE_RATE
from recognizer.diarization.clustering import ChunkSet
from timedtext.records import Segment, Word
from transcribe.corpus.models.change import Change
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.speakers.selectors.labels import LabelSource
from transcribe.speakers.services.labeling import apply_turns
from transcribe.speakers.services.voiceprints import replace_voiceprints


def build_segment(text, start, word_seconds=0.5, **word_fields):
    """Return a segment whose words are contiguous and equally long."""
    words = tuple(
        Word(token, start + index * word_seconds, start + (index + 1) * word_seconds, **word_fields)
        for index, token in enumerate(text.split())
    )
    return Segment(start, words[-1].end, words)


def build_turns(*rows):
    """Each row is (start, end, speaker)."""
    return [Segment(start, end, speaker=speaker) for start, end, speaker in rows]


def write_wav(path, *channels):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((np.column_stack(channels) * 32767).astype("<i2").tobytes())
    return path


def split_in_time(samples, seconds):
    """Return two channels: one has `samples` until `seconds`, and the other has the remainder."""
    is_first = np.arange(len(samples)) < seconds * SAMPLE_RATE
    return samples * is_first, samples * ~is_first


def apply_detected_turns(recording, *rows):
    """Write a detection's result as its job does. Each row is (start, end, speaker)."""
    with open_change_writer(recording.pk) as writer:
        if apply_turns(writer, build_turns(*rows), LabelSource.DETECTION):
            writer.commit(Change.Kind.DIARIZATION)


def store_voices(recording, *voice_indices):
    """Give each segment the voiceprint of one of several voices that are far apart."""
    segments = recording.segments.filter(removed=False).order_by("start")
    ranges = np.array([(segment.start, segment.end) for segment in segments]) * FRAMES_PER_SECOND
    embeddings = np.eye(8, dtype=np.float32)[list(voice_indices)]
    replace_voiceprints(recording, ChunkSet(ranges, embeddings, np.zeros(len(ranges), int)))


def list_labeled_texts(recording):
    segments = recording.segments.filter(removed=False).order_by("start")
    return [(str(segment.speaker or ""), str(segment)) for segment in segments]
