"""Pairing of transcript files with audio files by filename."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from timedtext.exceptions import Message
from timedtext.formats.registry import TRANSCRIPT_EXTENSIONS
from transcribe.core.exceptions import ServiceError
from transcribe.exchange.filenames import normalize_name

RTTM_EXTENSION = ".rttm"

type FilePairs = dict[Path, Path | ServiceError]


def is_transcript_file(path: Path) -> bool:
    return path.name.lower().endswith(TRANSCRIPT_EXTENSIONS)


def is_rttm_file(path: Path) -> bool:
    return path.suffix.lower() == RTTM_EXTENSION


def list_name_prefixes(path: Path) -> list[str]:
    """Return the normalized dot-separated prefixes: `a` and `a.en` for `A.en.vtt`."""
    parts = normalize_name(path.name).split(".")
    return [".".join(parts[:part_count]) for part_count in range(1, len(parts))]


class TranscriptIndex:
    """Files with one of `extensions`, indexed by directory and by each prefix of their names."""

    def __init__(
        self, paths: Iterable[Path], extensions: tuple[str, ...] = TRANSCRIPT_EXTENSIONS
    ) -> None:
        self._extensions = extensions
        # Each file is also listed under the directory None.
        self._paths: defaultdict[tuple[Path | None, str], list[Path]] = defaultdict(list)
        for path in sorted(path for path in paths if path.name.lower().endswith(extensions)):
            for prefix in list_name_prefixes(path):
                self._paths[path.parent, prefix].append(path)
                self._paths[None, prefix].append(path)

    def find_transcript(self, media_path: Path, any_directory: bool = False) -> Path | None:
        """Return `talk.vtt` or `talk.mp3.vtt` for `talk.mp3`, or else the only `talk.*.vtt`."""
        stem = normalize_name(media_path.stem)
        candidates = self._paths.get((None if any_directory else media_path.parent, stem), [])
        paths_by_name = defaultdict(list)
        for path in candidates:
            paths_by_name[normalize_name(path.name)].append(path)
        for extension in self._extensions:
            for name in (stem + extension, normalize_name(media_path.name) + extension):
                if paths := paths_by_name.get(name):
                    return _require_one(paths) if any_directory else paths[-1]
        # The infix must start with a letter: "talk.2.vtt" belongs to "talk.2.mp3", not "talk.mp3".
        paths = [path for path in candidates if normalize_name(path.name)[len(stem) + 1].isalpha()]
        return _require_one(paths) if paths else None


def pair_files(
    media_paths: Sequence[Path],
    named_paths: Sequence[Path],
    sibling_paths: Sequence[Path],
    extensions: tuple[str, ...] = TRANSCRIPT_EXTENSIONS,
) -> FilePairs:
    """Map each recording that has a file with one of `extensions` to it, or to an ambiguity error.

    A file in `named_paths` takes precedence. It may be in any directory, if no recording is beside
    it and only one recording has its name. A file in `sibling_paths` must be beside its recording.
    """
    pairs: FilePairs = {}

    def add_pairs(paths: Iterable[Path], index: TranscriptIndex, any_directory: bool) -> None:
        for media_path in paths:
            try:
                if media_path not in pairs and (
                    path := index.find_transcript(media_path, any_directory)
                ):
                    pairs[media_path] = path
            except ServiceError as error:
                pairs[media_path] = error

    add_pairs(media_paths, TranscriptIndex(named_paths, extensions), any_directory=False)
    stems = {path: normalize_name(path.stem) for path in media_paths}
    local_names = {(path.parent, stem) for path, stem in stems.items()}
    remote_paths = (
        path
        for path in named_paths
        if local_names.isdisjoint((path.parent, prefix) for prefix in list_name_prefixes(path))
    )
    stem_counts = Counter(stem for path, stem in stems.items() if path not in pairs)
    unique_paths = (path for path, stem in stems.items() if stem_counts[stem] == 1)
    add_pairs(unique_paths, TranscriptIndex(remote_paths, extensions), any_directory=True)
    add_pairs(media_paths, TranscriptIndex(sibling_paths, extensions), any_directory=False)
    return pairs


def explain_unpaired_files(
    paths: Iterable[Path], media_paths: Sequence[Path], pairs: FilePairs
) -> dict[Path, Message]:
    """Return the reason why each of `paths` is used by none of the recordings."""
    # The recordings by directory and stem. Each is also listed under the directory None.
    recordings: defaultdict[tuple[Path | None, str], list[Path]] = defaultdict(list)
    for media_path in media_paths:
        for directory in (None, media_path.parent):
            recordings[directory, normalize_name(media_path.stem)].append(media_path)

    def explain_file(path: Path) -> Message:
        if not (is_transcript_file(path) or is_rttm_file(path)):
            return Message("It is not a recording, a supported transcript or a metadata sheet.")
        prefixes = list_name_prefixes(path)[::-1]
        keys = ((directory, prefix) for directory in (path.parent, None) for prefix in prefixes)
        key = next((key for key in keys if key in recordings), None)
        transcripts = [pairs.get(media_path) for media_path in recordings[key]] if key else [None]
        if any(isinstance(transcript, ServiceError) for transcript in transcripts):
            return Message("Its recording has several transcripts.")
        if all(transcripts):
            return Message("Its recording came with another transcript, which was used instead.")
        if key and key[0] is None:
            return Message(
                "A recording of the same name is in another directory. "
                "To pair them, name just these two files."
            )
        return Message("No recording of the same name came with this transcript.")

    return {path: explain_file(path) for path in paths}


def _require_one(paths: Sequence[Path]) -> Path:
    if len(paths) > 1:
        has_one_directory = len({path.parent for path in paths}) == 1
        raise ServiceError(
            "It has several transcripts (%(names)s). Give just one of them with it.",
            names=", ".join(path.name if has_one_directory else str(path) for path in paths),
        )
    return paths[0]
