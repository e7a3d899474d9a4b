"""The stored files that database rows reference."""

from collections.abc import Iterator

from transcribe.core.storage import file_storage
from transcribe.corpus.models.recording import Recording
from transcribe.evaluation.models import Clip
from transcribe.model_registry.models import AlignerVersion, MfaVersion, RecognizerVersion

RECORDING_FILE_FIELDS = ("original", "transcript_file", "playback", "peaks", "silenced")


def iter_referenced_files() -> Iterator[str]:
    for names in Recording.objects.values_list(*RECORDING_FILE_FIELDS):
        yield from filter(None, names)
    yield from Clip.objects.exclude(audio="").values_list("audio", flat=True).distinct()


def get_referenced_directories() -> set[str]:
    version_models = (AlignerVersion, RecognizerVersion, MfaVersion)
    return {
        name for model in version_models for name in model.objects.values_list("folder", flat=True)
    }


def find_missing_entries(referenced_names: set[str], stored_names: set[str]) -> list[str]:
    """Return the sorted `referenced_names` that are neither a stored file nor its directory."""
    directories = {"/".join(name.split("/")[:2]) for name in stored_names}
    return sorted(referenced_names - stored_names - directories)


def find_missing_files() -> list[str]:
    return find_missing_entries(
        {*iter_referenced_files(), *get_referenced_directories()},
        set(file_storage.iter_file_names()),
    )
