"""Stores and deletes voiceprints."""

from collections import Counter

import numpy as np

from aligner.frames import FRAMES_PER_SECOND
from recognizer.diarization.clustering import ChunkSet
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.storage import get_silenced_spans, is_silenced
from transcribe.speakers.models import Voiceprint
from transcribe.speakers.selectors.suggestions import EMBEDDING_DTYPE

MAX_VOICEPRINTS_PER_SPEAKER = 8


def replace_voiceprints(recording: Recording, chunks: ChunkSet) -> None:
    """Store the embeddings of each speaker's longest segments. The caller locks `recording`."""
    Voiceprint.objects.filter(segment__recording=recording).delete()
    spans = chunks.ranges / FRAMES_PER_SECOND
    midpoints = spans.mean(axis=1)
    segments = recording.segments.filter(removed=False, speaker__isnull=False).defer("rows")
    voiceprints, counts = [], Counter[int | None]()
    for segment in sorted(segments, key=lambda segment: segment.start - segment.end):
        indices = slice(*np.searchsorted(midpoints, [segment.start, segment.end]))
        if counts[segment.speaker_id] == MAX_VOICEPRINTS_PER_SPEAKER or not spans[indices].size:
            continue
        start, end = spans[indices].min(), spans[indices].max()
        # A passage may have been restricted since the audio was read.
        if not is_silenced(recording, start, end):
            counts[segment.speaker_id] += 1
            embedding = np.average(chunks.embeddings[indices], 0, chunks.seconds[indices])
            data = embedding.astype(EMBEDDING_DTYPE).tobytes()
            voiceprints.append(Voiceprint(segment=segment, start=start, end=end, embedding=data))
    Voiceprint.objects.bulk_create(voiceprints)


def delete_restricted_voiceprints(recording: Recording) -> None:
    voiceprints = Voiceprint.objects.filter(segment__recording=recording)
    for start, end in get_silenced_spans(recording):
        voiceprints.filter(start__lt=end, end__gt=start).delete()
