"""Scores recognizer versions on a run's held-out speech."""

import uuid
from collections.abc import Sequence
from functools import cache
from typing import Any

from lexicon.dictionary import Lexicon
from recognizer.dataset import Utterance
from recognizer.validation import ValidationSet
from timedtext.records import Transcript
from transcribe.corpus.storage import open_recording_audio
from transcribe.jobs.models import JobStep
from transcribe.jobs.progress import StartStepCallback
from transcribe.model_registry.inference.recognition import DraftSystem, recognize_audio
from transcribe.model_registry.models import RecognizerVersion
from transcribe.training.selectors.manual_spans import ManualSpan

MAX_VALIDATION_SECONDS = 6 * 60

# "words", "wer", "cer" and "profile", as stored in `RecognizerVersion.scores`.
type Metrics = dict[str, Any]


class RecognizerValidator:
    """Transcribes one validation set with any version, and caches the metrics of each."""

    def __init__(
        self, spans: Sequence[ManualSpan], lexicon: Lexicon, start_step: StartStepCallback
    ) -> None:
        self._validation_set = ValidationSet(build_utterances(spans), MAX_VALIDATION_SECONDS)
        self._lexicon = lexicon
        self._start_step = start_step
        self._cache_key = uuid.uuid4().hex
        self._metrics_by_storage_prefix: dict[str, Metrics] = {}
        self._draft_cache: dict[DraftSystem, Transcript] = {}

    def has_metrics(self, version: RecognizerVersion) -> bool:
        return version.folder in self._metrics_by_storage_prefix

    def set_metrics(self, version: RecognizerVersion, metrics: Metrics) -> None:
        self._metrics_by_storage_prefix[version.folder] = metrics

    def evaluate_version(self, version: RecognizerVersion) -> Metrics:
        if not self.has_metrics(version):
            self.set_metrics(version, self.compute_metrics(version))
        return self._metrics_by_storage_prefix[version.folder]

    def compute_metrics(self, version: RecognizerVersion) -> Metrics:
        """Score `version` with its current settings. Each system transcribes the set only once."""
        draft = recognize_audio(
            version,
            self._validation_set.audio,
            self._cache_key,
            self._start_step,
            self._lexicon,
            JobStep.EVALUATE,
            self._draft_cache,
        )
        score = self._validation_set.score_transcript(draft, version.collection.language)
        return {
            "words": score.words.length,
            "wer": score.words.rate,
            "cer": score.characters.rate,
            "profile": score.profile.label,
        }


def build_utterances(spans: Sequence[ManualSpan]) -> list[Utterance]:
    """The utterances of one recording share their audio source."""
    open_audio = cache(open_recording_audio)
    return [
        Utterance(open_audio(span.recording), span.start, span.end, span.words) for span in spans
    ]
