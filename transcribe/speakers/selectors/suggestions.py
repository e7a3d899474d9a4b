"""Matches a recording's anonymous labels to the named speakers of its collection, by voice."""

from collections import defaultdict

import numpy as np
from django.db.models import F, QuerySet

from aligner.array_types import Float32Array
from recognizer.diarization.matching import match_voices
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Speaker
from transcribe.speakers.models import Voiceprint

EMBEDDING_DTYPE = np.dtype("<f2")
# Realignment moves a segment's bounds slightly. After a larger move, it may have another voice.
BOUNDS_TOLERANCE_SECONDS = 0.5


def suggest_speakers(recording: Recording) -> dict[int, Speaker]:
    """Return, by the id of a label, the named speaker of another recording who sounds the same."""
    voiceprints = Voiceprint.objects.filter(
        segment__removed=False,
        start__gte=F("segment__start") - BOUNDS_TOLERANCE_SECONDS,
        end__lte=F("segment__end") + BOUNDS_TOLERANCE_SECONDS,
    )
    label_voices = _load_voices(voiceprints.filter(segment__speaker__recording=recording))
    if not label_voices:
        return {}
    named_voices = _load_voices(
        voiceprints.filter(
            segment__speaker__collection=recording.collection_id, segment__speaker__recording=None
        ).exclude(segment__recording=recording)
    )
    speaker_ids = {
        label_id: speaker_id
        for (label_id, _), (speaker_id, _) in match_voices(label_voices, named_voices).items()
    }
    speakers = Speaker.objects.in_bulk(speaker_ids.values())
    return {label_id: speakers[speaker_id] for label_id, speaker_id in speaker_ids.items()}


def _load_voices(voiceprints: QuerySet[Voiceprint]) -> dict[tuple[int, int], Float32Array]:
    """Return the mean of the embeddings, weighted by duration, by speaker id and recording id."""
    samples = defaultdict(list)
    rows = voiceprints.values_list(
        "segment__speaker", "segment__recording", "embedding", F("end") - F("start")
    )
    for speaker_id, recording_id, data, seconds in rows.iterator():
        samples[speaker_id, recording_id].append((np.frombuffer(data, EMBEDDING_DTYPE), seconds))
    voices = {}
    for key, pairs in samples.items():
        embeddings, weights = zip(*pairs, strict=True)
        voices[key] = np.average(embeddings, 0, weights).astype(np.float32)
    return voices
