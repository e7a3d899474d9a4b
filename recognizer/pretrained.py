"""The pretrained models that write drafts. Importing this module loads no model library."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

import regex

from aligner.pretrained import PARAKEET_MODEL, is_parakeet_model
from audio.source import AudioSource
from audio.types import ProgressCallback
from lexicon.base import Language
from lexicon.vocabulary import sample_words
from recognizer.checkpoints import fetch_checkpoint
from recognizer.exceptions import RecognizerError
from recognizer.parakeet.inference import transcribe_with_parakeet
from recognizer.parakeet.languages import get_parakeet_code, require_parakeet_code
from recognizer.whisper.conversion import prepare_whisper_model
from recognizer.whisper.inference import DEFAULT_WHISPER_MODEL, transcribe_with_whisper
from recognizer.whisper.languages import require_whisper_code
from timedtext.records import Transcript

# The name of the draft model that combines the words of the default Whisper and of Parakeet.
VOTING_MODEL = "turbo+parakeet"
# The languages in which Parakeet is measured to be as accurate as the default Whisper.
PARAKEET_FIRST_CODES = frozenset({"en"})
# Measured on one core without bf16, and rounded: see "Draft models" in docs/figures.md.
CPU_MINUTES_PER_SPEECH_HOUR = {
    VOTING_MODEL: 125,
    DEFAULT_WHISPER_MODEL: 100,
    PARAKEET_MODEL: 25,
    "openai/whisper-small": 40,
    "openai/whisper-base": 15,
    "openai/whisper-tiny": 10,
}


class Transcriber(Protocol):
    def __call__(
        self,
        audio: AudioSource,
        language: str,
        *,
        progress: ProgressCallback = ...,
        hotwords: Sequence[str] = ...,
    ) -> Transcript: ...


def can_self_train_with_parakeet(language: Language) -> bool:
    """Parakeet spells a language that it does not know roughly by its sounds, in Latin letters."""
    letters = "".join(sample_words(language, 20))
    return bool(get_parakeet_code(language.code)) or not regex.search(
        r"[\p{L}--\p{Latin}]", letters, regex.V1
    )


def get_most_accurate_model(language: str) -> str:
    if not supports_language(VOTING_MODEL, language):
        return DEFAULT_WHISPER_MODEL
    return PARAKEET_MODEL if get_parakeet_code(language) in PARAKEET_FIRST_CODES else VOTING_MODEL


def get_component_models(model_name: str, language: str) -> list[str]:
    """Return the checkpoints that the draft model runs, the more accurate in `language` first."""
    if model_name != VOTING_MODEL:
        return [model_name]
    names = [DEFAULT_WHISPER_MODEL, PARAKEET_MODEL]
    return names[::-1] if get_parakeet_code(language) in PARAKEET_FIRST_CODES else names


def supports_language(model_name: str, language: str) -> bool:
    try:
        require_language_support(model_name, language)
    except RecognizerError:
        return False
    return True


def require_language_support(model_name: str, language: str) -> None:
    names = get_component_models(model_name, language)
    if any(map(is_parakeet_model, names)):
        require_parakeet_code(language)
    if not all(map(is_parakeet_model, names)):
        require_whisper_code(language)


def prepare_transcriber(
    model_name: str, conversion_directory: Path, adapter_path: Path | None = None
) -> Transcriber:
    """Download and convert a checkpoint as needed, and return a function that runs it.

    `adapter_path` holds Whisper's LoRA adapter, which needs its own `conversion_directory`, or
    Parakeet's adapted weights.
    """
    if is_parakeet_model(model_name):
        fetch_checkpoint(model_name)
        return partial(
            transcribe_with_parakeet, model_name=model_name, adapted_weights_path=adapter_path
        )
    model_directory = prepare_whisper_model(model_name, conversion_directory, adapter_path)
    return partial(transcribe_with_whisper, model_directory=model_directory)
