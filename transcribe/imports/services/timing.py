"""Gives an imported transcript its times before it is stored."""

from dataclasses import replace

from aligner.acoustic.emissions import RecordingEmissions
from aligner.cascade import AlignmentCascade
from aligner.compact.emissions import CompactEmissions
from timedtext.records import Transcript
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.collections import get_guide_fillers
from transcribe.corpus.storage import open_recording_audio
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.imports.source_transcript import clear_alignment
from transcribe.jobs.models import JobStep
from transcribe.jobs.progress import ProgressReporter
from transcribe.training.services.alignment import build_active_emissions


class TranscriptTimer:
    """Uses the compact model, and the collection's aligner only where that does not fit."""

    def __init__(self, recording: Recording, reporter: ProgressReporter) -> None:
        self._recording, self._reporter = recording, reporter
        lexicon = get_shared_lexicon(recording.collection)
        compact = CompactEmissions(lexicon.language.inventory, open_recording_audio(recording))
        fillers = get_guide_fillers(recording.collection)
        self._cascade = AlignmentCascade(compact, self._load_full_emissions, lexicon, fillers)

    def correct_times(self, transcript: Transcript) -> Transcript:
        return self._cascade.correct_times(transcript, self._reporter.start_step(JobStep.ALIGN))

    def time_words(self, transcript: Transcript) -> Transcript:
        """Return `transcript` with word times, and with no other result of an alignment."""
        if transcript.timed and all(word.timed for word in transcript.iter_words()):
            return transcript
        # Stated segment times are good enough to store, so they never wait for a slower model.
        align = self._cascade.align_compactly if transcript.timed else self._cascade.align_words
        if not (aligned := align(transcript, self._reporter.start_step(JobStep.ALIGN))):
            return transcript
        confidences = (word.confidence for word in transcript.iter_words())
        restored = aligned.map_words(lambda word: replace(word, confidence=next(confidences)))
        return clear_alignment(restored)

    def _load_full_emissions(self) -> RecordingEmissions:
        emissions = build_active_emissions(self._recording, self._reporter)
        # Training a bootstrap model reports its own step.
        self._reporter.start_step(JobStep.ALIGN)
        return emissions
