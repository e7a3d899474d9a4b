"""The contents of an exported model archive."""

from collections.abc import Iterator

from transcribe.core.downloads import ArchiveEntry
from transcribe.core.storage import file_storage
from transcribe.corpus.models.recording import Split
from transcribe.evaluation.intervals import group_intervals_by_recording
from transcribe.model_registry.models import Stage, TrainedVersion
from transcribe.training.archive_format import MANIFEST_FILENAME, MODEL_FILENAMES, ArchiveManifest


def has_restricted_words(version: TrainedVersion) -> bool:
    """Return whether `version` contains text from a passage that is now restricted.

    A recognizer stores its training text as vocabulary and n-grams. An aligner stores none.
    """
    if version.kind == Stage.ALIGNER:
        return False
    trained_intervals = group_intervals_by_recording(version.seen.get(Split.TRAIN, ()))
    restricted_recordings = version.collection.recordings.exclude(silenced="")
    return any(
        trained_intervals[recording_id].overlaps(start, end)
        for recording_id, spans in restricted_recordings.values_list("pk", "restricted")
        for start, end in spans
    )


def iter_archive_entries(version: TrainedVersion) -> Iterator[ArchiveEntry]:
    manifest = ArchiveManifest(
        kind=Stage(version.kind),
        language=version.collection.language,
        manual_seconds=version.manual_seconds,
        settings=version.settings,
    )
    yield MANIFEST_FILENAME, manifest.to_bytes()
    for filename in MODEL_FILENAMES[manifest.kind]:
        yield filename, file_storage.iter_chunks(f"{version.folder}/{filename}")
