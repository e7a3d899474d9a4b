"""The export formats, and the files that make up an export."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from audio.playback import PLAYBACK_SUFFIX
from audio.types import ProgressCallback
from lexicon.g2p.czech.alphabet import IPA_TO_PACAL
from timedtext.formats.registry import FORMATS, TranscriptFormat
from timedtext.records import Transcript, Word
from transcribe.accounts.models import Role
from transcribe.chapters.export import iter_chapter_rows
from transcribe.core.downloads import ArchiveEntry, iter_csv_chunks
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.storage import get_download_names
from transcribe.exchange.filenames import UniqueNameGenerator, sanitize_name, sanitize_suffix
from transcribe.exchange.selectors import build_transcript, iter_metadata_rows
from transcribe.exchange.training_sets import (
    export_huggingface_layout,
    export_kaldi_layout,
    export_mfa_layout,
    export_training_set,
    has_trusted_speech,
)
from transcribe.reader.html_export import render_html
from transcribe.reader.ohms_export import render_ohms


class PublicationFormat(NamedTuple):
    """A format that is written from a stored recording, with its chapters and catalog fields."""

    key: str
    name: str
    # Of one recording's download.
    extension: str


HTML_KEY, OHMS_KEY = "html", "ohms"
TRANSCRIPT_FORMATS = {file_format.key: file_format for file_format in FORMATS}
RECORDING_FORMATS: dict[str, TranscriptFormat | PublicationFormat] = {
    **TRANSCRIPT_FORMATS,
    HTML_KEY: PublicationFormat(HTML_KEY, gettext_noop("Reading page"), ".zip"),
    OHMS_KEY: PublicationFormat(OHMS_KEY, "OHMS XML", ".xml"),
}
TRAINING_SET_LAYOUTS = {
    "kaldi": export_kaldi_layout,
    "mfa": export_mfa_layout,
    "huggingface": export_huggingface_layout,
}
METADATA_KEY, CHAPTERS_KEY = "metadata", "chapters"
SHEET_KEYS = (METADATA_KEY, CHAPTERS_KEY)
EXPORT_KEYS = (*RECORDING_FORMATS, *SHEET_KEYS, *TRAINING_SET_LAYOUTS)
EXPORT_KEY_ALIASES = {
    "webvtt": "vtt",
    "elan": "eaf",
    "praat": "textgrid",
    "makon": "subjs",
    "text": "txt",
    "doslova": "json",
    "csv": METADATA_KEY,
    "hf": "huggingface",
    "audiofolder": "huggingface",
}
MAX_QUOTED_NAME_LENGTH = 40


def parse_export_key(name: str) -> str:
    """Return the key of a format. Case, dots and hyphens are ignored: "TextGrid", ".sub.js"."""
    key = name.lower().replace(".", "").replace("-", "")
    key = EXPORT_KEY_ALIASES.get(key, key)
    if key not in EXPORT_KEYS:
        raise ServiceError(
            "“%(name)s” is no format. Use one of %(formats)s.",
            name=name[:MAX_QUOTED_NAME_LENGTH],
            formats=", ".join(EXPORT_KEYS),
        )
    return key


def get_required_export_role(key: str) -> Role:
    return Role.REVIEWER if key in TRAINING_SET_LAYOUTS else Role.LISTENER


def export_recording(recording: Recording, key: str) -> list[ArchiveEntry]:
    """Return the transcript, and its audio if the format needs it.

    The transcript's name pairs with the original's on re-import.
    """
    if key not in RECORDING_FORMATS:
        raise ServiceError("Only a whole collection is exported as “%(name)s”.", name=key)
    if not recording.revision:
        raise ServiceError("This recording has no transcript yet.")
    stem = sanitize_name(_get_stem(recording))
    return list(_iter_recording_files(recording, key, stem, include_audio=False))


def export_collection(
    collection: Collection,
    key: str,
    include_audio: bool = False,
    report_progress: ProgressCallback = lambda fraction: None,
    *,
    recordings: QuerySet[Recording] | None = None,
    include_private_fields: bool = True,
) -> Iterator[ArchiveEntry]:
    """Return a lazy iterator of the files. If there are none, raise ServiceError immediately.

    The defaults of `recordings` and `include_private_fields` give what an admin may export.
    """
    if recordings is None:
        recordings = collection.recordings.filter(withdrawn=False)
    if key == METADATA_KEY:
        rows = iter_metadata_rows(collection, recordings, include_private_fields)
        return iter([("recordings.csv", iter_csv_chunks(rows))])
    if key == CHAPTERS_KEY:
        chapter_rows = iter_chapter_rows(recordings.order_by("pk"))
        return iter([("chapters.csv", iter_csv_chunks(chapter_rows))])
    if key in TRAINING_SET_LAYOUTS:
        if not has_trusted_speech(collection):
            raise ServiceError("There is no trusted manual speech in this collection yet.")
        return export_training_set(collection, TRAINING_SET_LAYOUTS[key], report_progress)
    recordings = recordings.filter(revision__gt=0)
    if not recordings.exists():
        raise ServiceError("No recording in this collection has a transcript yet.")
    return _iter_collection_files(recordings, key, include_audio, report_progress)


def _iter_collection_files(
    recordings: QuerySet[Recording],
    key: str,
    include_audio: bool,
    report_progress: ProgressCallback,
) -> Iterator[ArchiveEntry]:
    name_generator = UniqueNameGenerator()
    recording_ids = list(recordings.order_by("pk").values_list("pk", flat=True))
    for index, recording_id in enumerate(recording_ids):
        report_progress(index / len(recording_ids))
        # Loaded only now, so that its revision matches its text. It may have left `recordings`.
        if recording := recordings.select_related("collection").filter(pk=recording_id).first():
            stem = name_generator.generate_name(_get_stem(recording))
            yield from _iter_recording_files(recording, key, stem, include_audio)


def _iter_recording_files(
    recording: Recording, key: str, stem: str, include_audio: bool
) -> Iterator[ArchiveEntry]:
    if key == HTML_KEY:
        # Every browser plays the playback copy, and the word times refer to it.
        audio_name = stem + PLAYBACK_SUFFIX if recording.playback else ""
        yield f"{stem}.html", render_html(recording, audio_name)
        if audio_name:
            yield audio_name, file_storage.iter_chunks(recording.redacted_playback)
        return
    storage_name, filename = get_download_names(recording)
    has_audio = include_audio and bool(storage_name)
    media_name = stem + sanitize_suffix(Path(filename)) if has_audio else recording.filename
    if key == OHMS_KEY:
        content = render_ohms(recording, media_name)
    else:
        content = _render_transcript(recording, TRANSCRIPT_FORMATS[key], stem, media_name)
    yield stem + RECORDING_FORMATS[key].extension, content
    if has_audio:
        yield media_name, file_storage.iter_chunks(storage_name)


def _get_stem(recording: Recording) -> str:
    return Path(recording.filename).stem or recording.title


def _render_transcript(
    recording: Recording, file_format: TranscriptFormat, stem: str, media_name: str
) -> bytes:
    transcript = replace(build_transcript(recording, file_format.has_phones), media=media_name)
    if file_format.key == "subjs":
        transcript = _add_fonet_spelling(transcript)
    return file_format.render(transcript, stem)


def _add_fonet_spelling(transcript: Transcript) -> Transcript:
    """Set `Word.fonet` for Radio Makoň's format: PACal for Czech, and IPA otherwise."""
    symbol_map = IPA_TO_PACAL if transcript.language == "cs" else {}

    def set_fonet(word: Word) -> Word:
        symbols = (symbol_map.get(symbol, symbol) for symbol in word.symbols)
        return replace(word, fonet=" ".join(symbols))

    segments = (
        replace(segment, words=tuple(map(set_fonet, segment.words)))
        for segment in transcript.segments
    )
    return replace(transcript, segments=tuple(segments))
