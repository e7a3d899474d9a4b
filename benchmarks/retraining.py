"""Recognizers trained on czech/train, compared with the pretrained ones on czech/dev."""

import math
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from faster_whisper import WhisperModel

from aligner.acoustic.cache import CachedEmissions
from aligner.pretrained import PARAKEET_MODEL, WHISPER_SMALL_MODEL
from aligner.progress import ignore_progress
from benchmarks.aligner.verdicts import measure_verdict_rates, verify_cases
from benchmarks.harness.drafts import (
    CONVERTED_MODEL_DIRECTORY,
    PARAKEET,
    TURBO,
    build_wer_measurement,
    load_draft,
    measure_wer_difference,
    score_dev_transcript,
)
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import (
    CZECH_DEV_AUDIO,
    EMISSION_CACHE,
    UNKNOWN_LANGUAGE_CODE,
    align_training_segments,
    build_cached_emissions,
    is_in_training_split,
    is_segment_accepted,
    load_audio,
    load_lexicon,
    load_trained_model,
)
from benchmarks.voting import measure_combination
from recognizer.checkpoints import fetch_checkpoint
from recognizer.ctc.decoder import CtcDecoder
from recognizer.dataset import Utterance
from recognizer.lm.model import LanguageModel, train_language_model
from recognizer.parakeet.adaptation import adapt_transducer
from recognizer.parakeet.inference import transcribe_with_parakeet
from recognizer.refinement import refine_drafts
from recognizer.rescoring.rescorer import Rescorer
from recognizer.validation import ValidationSet
from recognizer.whisper.conversion import prepare_whisper_model
from recognizer.whisper.finetuning import FinetuningConfig, finetune_whisper
from recognizer.whisper.inference import DEFAULT_WHISPER_MODEL, transcribe_with_whisper
from scoring.report import Score
from timedtext.records import Transcript
from timedtext.segmentation.fragments import build_segments

VALIDATION_SECONDS = 360
TARGET_FINETUNING_MINUTES = 45
# In percent of the pretrained model's word errors.
TARGET_ERROR_REDUCTIONS = {WHISPER_SMALL_MODEL: 30, DEFAULT_WHISPER_MODEL: 0}
UNKNOWN_LANGUAGE_MINUTES = 20
TARGET_ADAPTATION_MINUTES = 10
TARGET_VOTE_WER_PERCENT = 9.5


def prepare_pretrained_whisper(model_name: str) -> Path:
    return prepare_whisper_model(model_name, CONVERTED_MODEL_DIRECTORY)


@cache
def _load_accepted_utterances(minutes: float, code: str) -> list[Utterance]:
    """Return the segments of the first `minutes` that the aligner trained on them accepts."""
    model = load_trained_model(minutes=minutes, code=code)
    return [
        Utterance(audio, segment.start, segment.end, segment.words)
        for audio, segment in align_training_segments(model, minutes=minutes, code=code)
        if is_segment_accepted(segment)
    ]


def load_training_utterances(minutes: float = math.inf, code: str = "cs") -> list[Utterance]:
    utterances = _load_accepted_utterances(minutes, code)
    return [utterance for utterance in utterances if is_in_training_split(utterance.start)]


def build_validation_set(max_seconds: float = math.inf) -> ValidationSet:
    utterances = _load_accepted_utterances(math.inf, "cs")
    held_out = [utterance for utterance in utterances if not is_in_training_split(utterance.start)]
    return ValidationSet(held_out, max_seconds)


def build_language_model(minutes: float = math.inf, code: str = "cs") -> LanguageModel:
    sentences = [utterance.words for utterance in load_training_utterances(minutes, code)]
    return train_language_model(sentences, [], load_lexicon(code))


@cache
def build_rescorer() -> Rescorer:
    return Rescorer(build_language_model(), load_lexicon("cs"))


def load_validation_data() -> tuple[ValidationSet, CachedEmissions]:
    validation_set = build_validation_set(VALIDATION_SECONDS)
    audio = validation_set.audio
    key = f"validation, {audio.duration} s"
    return validation_set, CachedEmissions(load_trained_model(), audio, key, EMISSION_CACHE)


def generate_drafts(
    model_directories: dict[str, Path], emissions: CachedEmissions
) -> Iterator[tuple[str, Transcript]]:
    """Yield a label and a draft for each Whisper model, without and with rescoring."""
    for label, directory in model_directories.items():
        draft = transcribe_with_whisper(emissions.audio, "cs", directory)
        yield label, draft
        yield f"{label} and rescored", build_rescorer().rescore_transcript(draft, emissions)


def measure_whisper_finetuning(model_name: str) -> Iterator[Measurement]:
    """Fine-tune, and select one of four recognizers on held-out speech, as a collection does."""
    name = model_name.removeprefix("openai/")
    aligner_model, utterances = load_trained_model(), load_training_utterances()
    validation_set, validation_emissions = load_validation_data()
    dev_emissions = build_cached_emissions(aligner_model, CZECH_DEV_AUDIO)
    validation_wers: dict[str, float] = {}
    dev_scores: dict[str, Score] = {}
    with TemporaryDirectory() as temp_directory:
        adapter_path, start_time = Path(temp_directory) / "adapter.safetensors", time.monotonic()
        step_count = finetune_whisper(
            fetch_checkpoint(model_name),
            utterances,
            FinetuningConfig("cs"),
            adapter_path,
            ignore_progress,
            ignore_progress,
        )
        finetuned_directory = prepare_whisper_model(model_name, Path(temp_directory), adapter_path)
        yield Measurement(
            f"{name}: fine-tuning and conversion (min)",
            (time.monotonic() - start_time) / 60,
            TARGET_FINETUNING_MINUTES,
            lower_is_better=True,
            note=f"{step_count} steps",
        )
        model_directories = {
            "pretrained": prepare_pretrained_whisper(model_name),
            "fine-tuned": finetuned_directory,
        }
        for label, draft in generate_drafts(model_directories, validation_emissions):
            validation_wers[label] = validation_set.score_transcript(draft, "cs").words.rate
            yield Measurement(f"{name}, {label}: held-out WER (%)", 100 * validation_wers[label])
        for label, draft in generate_drafts(model_directories, dev_emissions):
            dev_scores[label] = score_dev_transcript(draft)
            yield build_wer_measurement(f"{name}, {label}", dev_scores[label])
    best_label = min(validation_wers, key=validation_wers.__getitem__)
    selected, baseline = dev_scores[best_label], dev_scores["pretrained"]
    comparison = selected.compare_with(baseline)
    assert comparison
    interval = comparison.interval
    yield Measurement(
        f"{name}, {best_label}: error reduction (%)",
        100 * (1 - selected.words.errors / baseline.words.errors),
        TARGET_ERROR_REDUCTIONS[model_name],
        note=f"WER {comparison.difference:+.1%} [{interval.low:+.1%}, {interval.high:+.1%}]",
    )


class AdaptationResult(NamedTuple):
    cpu_minutes: float
    # Without and with rescoring, by the label "pretrained" or "adapted".
    validation_wers: dict[str, tuple[float, float]]
    dev_drafts: dict[str, Transcript]


@cache
def adapt_parakeet() -> AdaptationResult:
    """Aligning the training set caches the encoder's output, so the time excludes encoding."""
    utterances = load_training_utterances()
    validation_set, emissions = load_validation_data()
    with TemporaryDirectory() as temp_directory:
        weights_path, start_time = Path(temp_directory) / "weights.safetensors", time.process_time()
        adapt_transducer(PARAKEET_MODEL, utterances, weights_path, ignore_progress, ignore_progress)
        cpu_minutes, validation_wers = (time.process_time() - start_time) / 60, {}
        for label, path in {"pretrained": None, "adapted": weights_path}.items():
            draft = transcribe_with_parakeet(emissions.audio, "cs", adapted_weights_path=path)
            plain_wer, rescored_wer = (
                validation_set.score_transcript(item, "cs").words.rate
                for item in (draft, build_rescorer().rescore_transcript(draft, emissions))
            )
            validation_wers[label] = plain_wer, rescored_wer
        dev_audio = load_audio(CZECH_DEV_AUDIO)
        dev_drafts = {
            "pretrained": load_draft(PARAKEET, CZECH_DEV_AUDIO),
            "adapted": transcribe_with_parakeet(dev_audio, "cs", adapted_weights_path=weights_path),
        }
    return AdaptationResult(cpu_minutes, validation_wers, dev_drafts)


def measure_parakeet_adaptation() -> Iterator[Measurement]:
    cpu_minutes, validation_wers, dev_drafts = adapt_parakeet()
    name = "Parakeet: adaptation (CPU min)"
    yield Measurement(name, cpu_minutes, TARGET_ADAPTATION_MINUTES, lower_is_better=True)
    emissions = build_cached_emissions(load_trained_model(), CZECH_DEV_AUDIO)
    baseline = score_dev_transcript(dev_drafts["pretrained"])
    for label, draft in dev_drafts.items():
        drafts = {"": draft, " and rescored": build_rescorer().rescore_transcript(draft, emissions)}
        for (suffix, item), wer in zip(drafts.items(), validation_wers[label], strict=True):
            name, score = f"Parakeet, {label}{suffix}", score_dev_transcript(item)
            yield Measurement(f"{name}: held-out WER (%)", 100 * wer)
            yield build_wer_measurement(name, score)
            if item is not dev_drafts["pretrained"]:
                yield measure_wer_difference(f"{name}: minus pretrained (points)", score, baseline)


def measure_trained_vote() -> Iterator[Measurement]:
    """Vote between turbo and whichever Parakeet is better on held-out speech, both rescored."""
    _, validation_wers, dev_drafts = adapt_parakeet()
    label = min(validation_wers, key=lambda label: min(validation_wers[label]))
    drafts = [load_draft(TURBO, CZECH_DEV_AUDIO), dev_drafts[label]]
    emissions = build_cached_emissions(load_trained_model(), CZECH_DEV_AUDIO)
    combined = refine_drafts(drafts, emissions, load_lexicon("cs"), build_rescorer())
    baseline = score_dev_transcript(drafts[0])
    name = f"turbo + {label} Parakeet, rescored"
    yield from measure_combination(name, combined, baseline, TARGET_VOTE_WER_PERCENT)


def measure_drafting_speed(model_name: str) -> Measurement:
    """Compare with faster-whisper on the same weights, with word times and voice detection."""
    validation_set = build_validation_set(VALIDATION_SECONDS)
    audio, model_directory = validation_set.audio, prepare_pretrained_whisper(model_name)

    def transcribe_with_baseline() -> Transcript:
        model = WhisperModel(str(model_directory), device="cpu", compute_type="int8")
        samples = audio.read(0, audio.duration)
        outputs, _ = model.transcribe(samples, language="cs", word_timestamps=True, vad_filter=True)
        segments = (
            segment
            for output in outputs
            for segment in build_segments(output.text, output.start, output.end)
        )
        return Transcript(tuple(segments))

    def time_transcription(transcribe: Callable[[], Transcript]) -> tuple[float, str]:
        start_time = time.monotonic()
        draft = transcribe()
        seconds = time.monotonic() - start_time
        wer = validation_set.score_transcript(draft, "cs").words.rate
        return seconds, f"{seconds:.0f} s at {wer:.1%} WER"

    seconds, summary = time_transcription(
        lambda: transcribe_with_whisper(audio, "cs", model_directory)
    )
    baseline_seconds, baseline_summary = time_transcription(transcribe_with_baseline)
    note = f"{summary} against {baseline_summary}, for {audio.duration:.0f} s of audio"
    name = f"{model_name}: times faster than plain faster-whisper"
    return Measurement(name, baseline_seconds / seconds, 1, note=note)


def measure_ctc_decoder(name: str, minutes: float, code: str = "cs") -> Iterator[Measurement]:
    aligner_model, lexicon = load_trained_model(minutes=minutes, code=code), load_lexicon(code)
    language_model = build_language_model(minutes, code)
    emissions = build_cached_emissions(aligner_model, CZECH_DEV_AUDIO)
    emissions.prefetch_emissions(0, emissions.audio.duration)
    start_time = time.process_time()
    draft = CtcDecoder(language_model, lexicon, aligner_model.inventory).transcribe_audio(emissions)
    speed = emissions.audio.duration / (time.process_time() - start_time)
    yield build_wer_measurement(name, score_dev_transcript(draft))
    yield Measurement(f"{name}: audio s per CPU s, from cached emissions", speed)


def measure_unknown_language() -> Iterator[Measurement]:
    minutes, code = UNKNOWN_LANGUAGE_MINUTES, UNKNOWN_LANGUAGE_CODE
    name = f"as an unknown language, {minutes} min"
    yield from measure_ctc_decoder(name, minutes, code)
    emissions = build_cached_emissions(
        load_trained_model(minutes=minutes, code=code), CZECH_DEV_AUDIO
    )
    yield from measure_verdict_rates(name, verify_cases(emissions, code), {})


def measure_dictionary_recognizer() -> Iterator[Measurement]:
    for label, minutes in (("10", 10), ("30", 30), ("74", math.inf)):
        yield from measure_ctc_decoder(f"dictionary recognizer, {label} min", minutes)


def measure_whisper(model_name: str) -> Iterator[Measurement]:
    yield measure_drafting_speed(model_name)
    yield from measure_whisper_finetuning(model_name)


ROWS: dict[str, Callable[[], Iterator[Measurement]]] = {
    "dictionary": measure_dictionary_recognizer,
    "unknown-language": measure_unknown_language,
    "parakeet": measure_parakeet_adaptation,
    "vote": measure_trained_vote,
    "small": partial(measure_whisper, WHISPER_SMALL_MODEL),
    "turbo": partial(measure_whisper, DEFAULT_WHISPER_MODEL),
}


def run_benchmark() -> Iterator[Measurement]:
    for measure_row in ROWS.values():
        yield from measure_row()
