"""Speech recognition with a collection's recognizer versions."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from aligner.pretrained import is_parakeet_model
from audio.source import AudioSource
from lexicon.dictionary import Lexicon
from recognizer.pretrained import (
    Transcriber,
    get_component_models,
    prepare_transcriber,
    require_language_support,
)
from timedtext.records import Transcript
from transcribe.core.storage import file_storage
from transcribe.corpus.models.collection import Collection
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.jobs.models import JobStep
from transcribe.jobs.progress import StartStepCallback
from transcribe.model_registry.inference.emissions import build_emissions
from transcribe.model_registry.models import BASE_MODEL_STAGES, RecognizerVersion, Stage
from transcribe.model_registry.selectors import get_prompt_names
from transcribe.model_registry.services.bootstrap import load_current_aligner

ADAPTER_FILENAME = "adapter.safetensors"
TRANSDUCER_FILENAME = "transducer.safetensors"


class DraftSystem(NamedTuple):
    """A checkpoint that a version runs."""

    model_name: str
    # The storage prefix of its adapted weights. Empty if it runs as published.
    storage_prefix: str = ""


def recognize_audio(
    version: RecognizerVersion,
    audio: AudioSource,
    cache_key: str,
    start_step: StartStepCallback,
    lexicon: Lexicon | None = None,
    step: JobStep = JobStep.DRAFT,
    draft_cache: dict[DraftSystem, Transcript] | None = None,
) -> Transcript:
    """Return the transcript that `version` produces for `audio`, and report progress as `step`.

    `cache_key` identifies the audio in the emission cache. `lexicon` defaults to the collection's
    current shared lexicon. Calls with the same audio and lexicon may share a `draft_cache`.
    """
    collection = version.collection
    lexicon = lexicon or get_shared_lexicon(collection)
    if version.kind not in BASE_MODEL_STAGES:
        return _decode_emissions(version, audio, cache_key, start_step, lexicon, step)
    require_language_support(version.settings["base"], collection.language)
    delete_inactive_conversions(collection, retained_version=version)
    prompt_names = get_prompt_names(collection, set(lexicon.wordforms))
    draft_cache = {} if draft_cache is None else draft_cache
    systems = _list_draft_systems(version)
    for system in systems:
        if system not in draft_cache:
            start_step(JobStep.DOWNLOAD)
            draft_cache[system] = _prepare_system(system)(
                audio, collection.language, progress=start_step(step), hotwords=prompt_names
            )
    drafts = [draft_cache[system] for system in systems]
    if len(drafts) == 1 and not version.settings.get("rescored"):
        return drafts[0]
    return _refine_drafts(version, drafts, audio, cache_key, start_step, lexicon)


def _list_draft_systems(version: RecognizerVersion) -> list[DraftSystem]:
    """Return the version's systems, the more accurate first. A vote adapts only its Parakeet."""
    systems = []
    for name in get_component_models(version.settings["base"], version.collection.language):
        if is_parakeet_model(name):
            is_adapted = version.kind in (Stage.PARAKEET, Stage.VOTE)
        else:
            is_adapted = version.kind == Stage.WHISPER
        systems.append(DraftSystem(name, version.folder if is_adapted else ""))
    return systems


def _prepare_system(system: DraftSystem) -> Transcriber:
    name, storage_prefix = system
    if not storage_prefix:
        return prepare_transcriber(name, _get_conversion_directory("stock"))
    filename = TRANSDUCER_FILENAME if is_parakeet_model(name) else ADAPTER_FILENAME
    adapter_path = file_storage.get_local_path(storage_prefix) / filename
    return prepare_transcriber(name, _get_conversion_directory(storage_prefix), adapter_path)


def _refine_drafts(
    version: RecognizerVersion,
    drafts: Sequence[Transcript],
    audio: AudioSource,
    cache_key: str,
    start_step: StartStepCallback,
    lexicon: Lexicon,
) -> Transcript:
    """Vote and rescore, with the aligner's emissions and the version's language model."""
    from recognizer.lm.model import LanguageModel
    from recognizer.refinement import refine_drafts
    from recognizer.rescoring.rescorer import Rescorer

    aligner = load_current_aligner(version.collection, start_step)
    emissions = build_emissions(aligner, audio, cache_key)
    progress = start_step(JobStep.RESCORE)
    rescorer = None
    if version.settings.get("rescored"):
        language_model = LanguageModel.load(file_storage.get_local_path(version.folder))
        rescorer = Rescorer(language_model, lexicon)
    return refine_drafts(drafts, emissions, lexicon, rescorer, progress)


def delete_inactive_conversions(
    collection: Collection, retained_version: RecognizerVersion | None = None
) -> None:
    """Delete the converted models of inactive versions, except that of `retained_version`.

    A conversion is as large as the full model, and can be rebuilt from the small adapter.
    """
    for version in collection.recognizers.defer("seen").filter(active=False):
        if version != retained_version:
            shutil.rmtree(_get_conversion_directory(version.folder), ignore_errors=True)


def _decode_emissions(
    version: RecognizerVersion,
    audio: AudioSource,
    cache_key: str,
    start_step: StartStepCallback,
    lexicon: Lexicon,
    step: JobStep,
) -> Transcript:
    """Run the dictionary recognizer: CTC decoding of the current aligner's emissions."""
    from recognizer.ctc.decoder import CtcDecoder
    from recognizer.lm.model import LanguageModel

    aligner = load_current_aligner(version.collection, start_step)
    progress = start_step(step)
    language_model = LanguageModel.load(file_storage.get_local_path(version.folder))
    decoder = CtcDecoder(language_model, lexicon, aligner.inventory)
    return decoder.transcribe_audio(build_emissions(aligner, audio, cache_key), progress)


def _get_conversion_directory(name: str) -> Path:
    return settings.DATA_DIRECTORY / "converted" / name
