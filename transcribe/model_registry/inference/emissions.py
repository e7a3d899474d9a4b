"""Loads stored aligners and binds them to audio and to the site's emission cache."""

from dataclasses import replace
from functools import cache, lru_cache

from django.conf import settings

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from audio.source import AudioSource
from transcribe.core.storage import file_storage
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.storage import StoredAudio, open_recording_audio
from transcribe.model_registry.models import AlignerVersion


@lru_cache(maxsize=8)
def load_aligner_checkpoint(
    storage_prefix: str, strictness: str = "normal", transducer: str = ""
) -> AlignerModel:
    """Load a stored aligner. Stored models are immutable, so the cache needs no invalidation."""
    model = AlignerModel.load(file_storage.get_local_path(storage_prefix))
    return replace(model.apply_strictness(strictness), transducer=transducer)


def load_version_model(version: AlignerVersion, strictness: str = "normal") -> AlignerModel:
    """A version that was created without a transducer keeps verifying without one."""
    transducer = settings.TRANSDUCER if version.settings.get("transducer") else ""
    return load_aligner_checkpoint(version.folder, strictness, transducer)


def build_emissions(model: AlignerModel, audio: AudioSource, cache_key: str) -> CachedEmissions:
    """Return the lazily computed emissions of `audio`, which `cache_key` identifies."""
    silenced_spans = audio.silenced_spans if isinstance(audio, StoredAudio) else ()
    return CachedEmissions(model, audio, cache_key, _get_emission_cache(), silenced_spans)


def build_recording_emissions(recording: Recording, version: AlignerVersion) -> CachedEmissions:
    model = load_version_model(version, recording.collection.strictness)
    # The name of the playback copy is a stable key: restrictions do not change it.
    return build_emissions(model, open_recording_audio(recording), recording.playback)


@cache
def _get_emission_cache() -> BlockCache:
    return file_storage.get_emission_cache(settings.EMISSION_CACHE_BYTES)
