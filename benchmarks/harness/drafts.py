"""Pretrained recognizers' drafts, cached until deleted, and their scoring."""

from pathlib import Path

from aligner.acoustic.block_cache import set_feature_cache
from aligner.pretrained import PARAKEET_MODEL, WHISPER_SMALL_MODEL
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import CZECH_DEV_TRANSCRIPT, FEATURE_CACHE, load_audio
from benchmarks.harness.paths import REPOSITORY_ROOT
from recognizer.pretrained import prepare_transcriber
from recognizer.whisper.inference import DEFAULT_WHISPER_MODEL
from scoring.pairing import pair
from scoring.profiles import load_builtin_profile
from scoring.reading import Reader
from scoring.report import Score, evaluate
from scoring.types import convert_transcript_to_source
from timedtext.formats.registry import read_transcript, write_transcript
from timedtext.records import Transcript

CONVERTED_MODEL_DIRECTORY = REPOSITORY_ROOT / ".cache" / "whisper"
DRAFT_CACHE_DIRECTORY = REPOSITORY_ROOT / ".cache" / "drafts"
TURBO, SMALL, PARAKEET = "turbo", "small", "parakeet"
MODEL_NAMES = {TURBO: DEFAULT_WHISPER_MODEL, SMALL: WHISPER_SMALL_MODEL, PARAKEET: PARAKEET_MODEL}


def load_draft(recognizer_name: str, audio_path: Path, language: str = "cs") -> Transcript:
    """Return the draft of one of MODEL_NAMES, running the recognizer only if none is cached."""
    path = DRAFT_CACHE_DIRECTORY / f"{audio_path.stem}.{recognizer_name}.json"
    if not path.exists():
        set_feature_cache(FEATURE_CACHE)
        transcriber = prepare_transcriber(MODEL_NAMES[recognizer_name], CONVERTED_MODEL_DIRECTORY)
        draft = transcriber(load_audio(audio_path), language)
        path.parent.mkdir(parents=True, exist_ok=True)
        temp_path = path.with_name(f"partial-{path.name}")
        write_transcript(draft, temp_path)
        temp_path.rename(path)
    return read_transcript(path)


def score_dev_transcript(transcript: Transcript) -> Score:
    """Score a hypothesis for czech/dev with the profile `cs`."""
    hypothesis = convert_transcript_to_source(transcript, "draft", "dev")
    pairing = pair(Reader().read(CZECH_DEV_TRANSCRIPT), hypothesis)
    return evaluate("", pairing, (load_builtin_profile("strict"), load_builtin_profile("cs")))[1]


def build_wer_measurement(name: str, score: Score) -> Measurement:
    assert score.interval
    note = f"[{score.interval.low:.1%}, {score.interval.high:.1%}]; CER {score.characters.rate:.1%}"
    return Measurement(f"{name}: WER (%)", 100 * score.words.rate, note=note)


def measure_wer_difference(
    name: str, score: Score, baseline: Score, target: float | None = None
) -> Measurement:
    comparison = score.compare_with(baseline)
    assert comparison
    note = f"[{comparison.interval.low:+.1%}, {comparison.interval.high:+.1%}]"
    return Measurement(name, 100 * comparison.difference, target, lower_is_better=True, note=note)
