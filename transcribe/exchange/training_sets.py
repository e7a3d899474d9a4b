"""Export of a collection's trusted speech as a training set, with one WAV clip per span."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from django.db.models import Sum

from audio.clips import encode_wav_clip
from audio.types import ProgressCallback
from lexicon import dictionary_files
from lexicon.dictionary import Entry
from lexicon.ipa import Phones
from timedtext.records import Word
from timedtext.tokenizer import join_occurrences, to_wordform, tokenize
from transcribe.core.downloads import ArchiveEntry, iter_csv_chunks
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Split
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.corpus.storage import open_recording_audio
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.training.selectors.manual_spans import ManualSpan, iter_manual_spans

MANIFEST_NAME = "manifest.csv"
# The directory names from which Hugging Face's loader infers the splits.
HUGGINGFACE_DIRECTORIES = {Split.TRAIN: "train", Split.HELD_OUT: "validation", Split.TEST: "test"}
# The manifest column that follows the utterance id in each file of a Kaldi data directory.
KALDI_FILE_COLUMNS = {"wav.scp": "audio", "text": "text", "utt2spk": "speaker_id"}
# The relative path of any file, other than the manifest, that one of the layouts writes.
LAYOUT_PATH_PATTERN = re.compile(
    r"(wav|(train|held_out|test)/[sr]\d+|data/(train|validation|test))/[sr]\d+-\d+-\d+\.(wav|lab)"
    r"|(train|held_out|test)/(wav\.scp|text|utt2spk|spk2utt)"
    r"|data/(train|validation|test)/metadata\.jsonl|train\.dict"
)


class ManifestRow(NamedTuple):
    """One clip. The field names are the manifest's documented columns."""

    utterance_id: str
    audio: str
    speaker_id: str
    speaker: str
    recording: str
    source: str
    start: float
    end: float
    transcript_version: int
    split: str
    rights: str
    text: str
    written: str


class ManifestWriter:
    """Collects the rows of exported clips in a temporary database, since a corpus may be large."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute(f"CREATE TABLE clips ({', '.join(ManifestRow._fields)})")

    def add_row(self, row: ManifestRow) -> None:
        self._database.execute(f"INSERT INTO clips VALUES ({', '.join('?' * len(row))})", row)

    def iter_rows(self, split: Split | None = None) -> Iterator[ManifestRow]:
        """Return the rows of `split`, or all rows, in the byte order of ids that Kaldi requires."""
        query = "SELECT * FROM clips WHERE split LIKE ? ORDER BY utterance_id"
        return map(ManifestRow._make, self._database.execute(query, [split or "%"]))

    def list_splits(self) -> list[Split]:
        rows = self._database.execute("SELECT DISTINCT split FROM clips ORDER BY split")
        return [Split(split) for (split,) in rows]

    def close(self) -> None:
        self._database.close()


type LayoutExporter = Callable[
    [Collection, ManifestWriter, ProgressCallback], Iterator[ArchiveEntry]
]


def has_trusted_speech(collection: Collection) -> bool:
    return any(span.is_trusted for span in iter_manual_spans(collection))


def export_training_set(
    collection: Collection, export_layout: LayoutExporter, report_progress: ProgressCallback
) -> Iterator[ArchiveEntry]:
    """Yield the files of a layout, then the manifest. Consume each file before the next."""
    with closing(ManifestWriter()) as manifest:
        yield from export_layout(collection, manifest, report_progress)
        rows = chain([ManifestRow._fields], manifest.iter_rows())
        yield MANIFEST_NAME, iter_csv_chunks(rows, for_excel=False)


def export_kaldi_layout(
    collection: Collection, manifest: ManifestWriter, report_progress: ProgressCallback
) -> Iterator[ArchiveEntry]:
    for path, wav, _span in _iter_clips(collection, manifest, "wav/{id}.wav", report_progress):
        yield path, wav
    for split in manifest.list_splits():
        for filename, column in KALDI_FILE_COLUMNS.items():
            lines = (
                f"{row.utterance_id} {getattr(row, column)}" for row in manifest.iter_rows(split)
            )
            yield f"{split}/{filename}", _encode_lines(lines)
        lines = (
            " ".join([speaker_id, *(row.utterance_id for row in rows)])
            for speaker_id, rows in groupby(manifest.iter_rows(split), attrgetter("speaker_id"))
        )
        yield f"{split}/spk2utt", _encode_lines(lines)


def export_mfa_layout(
    collection: Collection, manifest: ManifestWriter, report_progress: ProgressCallback
) -> Iterator[ArchiveEntry]:
    """Yield a corpus, and a dictionary of the pronunciations aligned in the training split."""
    pronunciations = set()
    path_template = "{split}/{speaker}/{id}.wav"
    for path, wav, span in _iter_clips(collection, manifest, path_template, report_progress):
        yield path, wav
        label = " ".join(map(_get_spoken_form, span.words))
        yield f"{path.removesuffix('.wav')}.lab", f"{label}\n".encode()
        if span.split is Split.TRAIN:
            pronunciations |= {(_get_spoken_form(word), word.symbols) for word in span.words}
    entries = (Entry(0, *pair) for pair in sorted(_split_spoken_forms(collection, pronunciations)))
    language = load_collection_language(collection)
    yield "train.dict", dictionary_files.write(entries, language, "mfa").encode()


def export_huggingface_layout(
    collection: Collection, manifest: ManifestWriter, report_progress: ProgressCallback
) -> Iterator[ArchiveEntry]:
    path_template = "data/{huggingface_directory}/{id}.wav"
    for path, wav, _span in _iter_clips(collection, manifest, path_template, report_progress):
        yield path, wav
    for split in manifest.list_splits():
        lines = map(_format_huggingface_example, manifest.iter_rows(split))
        yield f"data/{HUGGINGFACE_DIRECTORIES[split]}/metadata.jsonl", _encode_lines(lines)


def find_training_set_files(directory: Path) -> list[str]:
    """Return the relative paths of the training set in `directory`, in any layout."""
    manifest_path = directory / MANIFEST_NAME
    if not manifest_path.is_file():
        return []
    with manifest_path.open("rb") as manifest:
        if manifest.readline().strip() != ",".join(ManifestRow._fields).encode():
            return []
    paths = (path.relative_to(directory).as_posix() for path in directory.rglob("*"))
    return list(filter(LAYOUT_PATH_PATTERN.fullmatch, paths))


def _iter_clips(
    collection: Collection,
    manifest: ManifestWriter,
    path_template: str,
    report_progress: ProgressCallback,
) -> Iterator[tuple[str, bytes, ManualSpan]]:
    """Yield the path, WAV content and span of each clip, and add the clip to `manifest`."""
    speaker_names = dict(collection.speakers.values_list("pk", "name"))
    total_seconds = collection.recordings.aggregate(total=Sum("manual_seconds"))["total"] or 1.0
    processed_seconds = 0.0
    for span in iter_manual_spans(collection):
        processed_seconds += span.end - span.start
        report_progress(min(processed_seconds / total_seconds, 1.0))
        if not span.is_trusted:
            continue
        recording = span.recording
        # Fixed-width ids make Kaldi's utterance order and speaker order agree. Speech without a
        # speaker counts as one speaker per recording.
        speaker_id = f"s{span.speaker_id:07}" if span.speaker_id else f"r{recording.pk:07}"
        utterance_id = f"{speaker_id}-{recording.pk:07}-{span.words[0].id:07}"
        row = ManifestRow(
            utterance_id=utterance_id,
            audio=path_template.format(
                id=utterance_id,
                speaker=speaker_id,
                split=span.split.value,
                huggingface_directory=HUGGINGFACE_DIRECTORIES[span.split],
            ),
            speaker_id=speaker_id,
            speaker=speaker_names.get(span.speaker_id or 0, ""),
            recording=recording.filename,
            source=recording.source,
            start=span.start,
            end=min(span.end, recording.duration),
            transcript_version=recording.revision,
            split=span.split.value,
            rights=recording.rights or collection.rights,
            text=join_occurrences(map(_get_spoken_form, span.words)),
            written=join_occurrences(word.occurrence for word in span.words),
        )
        manifest.add_row(row)
        yield row.audio, encode_wav_clip(open_recording_audio(recording), row.start, row.end), span


def _get_spoken_form(word: Word) -> str:
    """Return the word as it was spoken, in lower case and without punctuation."""
    return " ".join(map(to_wordform, tokenize(word.spoken))) or word.wordform


def _split_spoken_forms(
    collection: Collection, pronunciations: set[tuple[str, Phones]]
) -> set[tuple[str, Phones]]:
    """Replace each form of several words, such as a numeral's, with the lexicon's entries for them.

    MFA looks up each word of a label alone, and aligns an unknown one as noise.
    """
    words = sorted({word for form, _ in pronunciations if " " in form for word in form.split()})
    lexicon = get_shared_lexicon(collection)
    return {pair for pair in pronunciations if " " not in pair[0]} | {
        (word, variant.stored_phones) for word in words for variant in lexicon.pronounce([word])[0]
    }


def _encode_lines(lines: Iterable[str]) -> Iterator[bytes]:
    return (f"{line}\n".encode() for line in lines)


def _format_huggingface_example(row: ManifestRow) -> str:
    fields = row._asdict()
    file_name = fields.pop("audio").rpartition("/")[2]
    return json.dumps({"file_name": file_name, **fields}, ensure_ascii=False)
