"""The work of `doslova align` on its pairs of an audio file and a transcript."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from aligner.cascade import AlignmentCascade
from aligner.compact.emissions import CompactEmissions
from aligner.progress import ignore_progress
from aligner.stated_times.clipping import clip_transcript
from audio.source import AudioSource, open_audio
from audio.types import ProgressCallback
from lexicon.dictionary import Lexicon
from timedtext.clock import format_clock
from timedtext.exceptions import DoslovaError
from timedtext.records import Check, Transcript
from timedtext.report import describe_omission
from transcribe.cli.progress import ProgressBar

if TYPE_CHECKING:
    from transcribe.cli.engines import DoslovaEngine, MfaCheckEngine


class FileAligner:
    """With `use_compact`, `load_engine` is called only if the compact model does not fit a file."""

    def __init__(
        self,
        lexicon: Lexicon,
        load_engine: Callable[[], DoslovaEngine],
        use_compact: bool,
        bar: ProgressBar,
    ) -> None:
        self._lexicon, self._load_engine = lexicon, load_engine
        self._use_compact, self._bar = use_compact, bar

    def adapt_engine(self, transcripts: dict[Path, Transcript]) -> None:
        """Fine-tune the engine's timing head on these files."""
        from aligner.training.adaptation import adapt_timing_head
        from transcribe.model_registry.services.bootstrap import build_training_config

        engine, recordings = self._load_engine(), []
        with ExitStack() as stack:
            for index, (path, transcript) in enumerate(transcripts.items()):
                audio = stack.enter_context(open_audio(path))
                progress = self._bar.start_part(
                    "Checking the stated times", index, len(transcripts)
                )
                cascade = self._build_cascade(path, audio)
                # `align_files` reports the error.
                with suppress(DoslovaError):
                    recordings.append((audio, _correct_times(cascade, audio, transcript, progress)))
            config = build_training_config(engine.model.encoder)
            progress = self._bar.start_step("Training on this audio")
            model = adapt_timing_head(engine.model, recordings, self._lexicon, config, progress)
        self._load_engine = lambda: replace(engine, model=model)

    def align_files(
        self, transcripts: dict[Path, Transcript], mfa_engine: MfaCheckEngine | None
    ) -> Iterator[tuple[Path, Transcript]]:
        """Yield each path with its aligned transcript. Report and skip text outside the audio."""
        for index, (path, transcript) in enumerate(transcripts.items()):
            progress = self._bar.start_part("Aligning", index, len(transcripts))
            with open_audio(path) as audio:
                cascade = self._build_cascade(path, audio)
                try:
                    result = _correct_times(cascade, audio, transcript, ignore_progress)
                except DoslovaError as error:
                    self._bar.print_messages(path, [error.message])
                    continue
                self._bar.print_messages(
                    path, [*result.notes, *map(describe_omission, result.omissions)]
                )
                result = cascade.align_words(result, progress)
                if mfa_engine:
                    progress = self._bar.start_part(
                        "Taking the times from MFA", index, len(transcripts)
                    )
                    result = self._retime_with_mfa(mfa_engine, path, audio, result, progress)
            for segment in result.segments:
                if any(word.check is Check.FAILED for word in segment.words):
                    start = format_clock(segment.start)
                    self._bar.print_line(f"{path}: the text does not fit at {start}.", err=True)
            yield path, result

    def _build_cascade(self, path: Path, audio: AudioSource) -> AlignmentCascade:
        inventory = self._lexicon.language.inventory
        compact = CompactEmissions(inventory, audio) if self._use_compact else None
        load_full = cache(lambda: self._load_engine().build_emissions(path, audio))
        return AlignmentCascade(compact, load_full, self._lexicon)

    def _retime_with_mfa(
        self,
        engine: MfaCheckEngine,
        path: Path,
        audio: AudioSource,
        transcript: Transcript,
        progress: ProgressCallback,
    ) -> Transcript:
        from aligner.mfa.retiming import retime_transcript

        result, skipped_segments = retime_transcript(
            engine.mfa, audio, transcript, engine.lexicon, progress
        )
        for segment in skipped_segments:
            start = format_clock(segment.start)
            self._bar.print_line(f"{path}: the times at {start} are not MFA's.", err=True)
        return result


def _correct_times(
    cascade: AlignmentCascade,
    audio: AudioSource,
    transcript: Transcript,
    progress: ProgressCallback,
) -> Transcript:
    transcript = replace(transcript, notes=(), omissions=())
    if not transcript.timed:
        return transcript
    return clip_transcript(cascade.correct_times(transcript, progress), audio.duration)
