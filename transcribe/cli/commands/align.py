from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from timedtext.exceptions import DoslovaError
from transcribe.cli.options import (
    INPUT_FILE,
    LanguageOptions,
    add_language_options,
    add_output_option,
)
from transcribe.cli.progress import ProgressBar
from transcribe.cli.startup import open_database, set_up_django

if TYPE_CHECKING:
    from timedtext.records import Transcript
    from transcribe.cli.engines import DoslovaEngine, MfaCheckEngine


@click.command("align")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.argument("transcript", type=INPUT_FILE, required=False)
@click.option(
    "--collection", "collection_name", metavar="NAME", help="Use its aligner and dictionary."
)
@add_language_options
@click.option(
    "--fast", is_flag=True, help="Use a small model: far faster, and a little less precise."
)
@click.option("--adapt", is_flag=True, help="Train on this audio and text first.")
@click.option(
    "--engine",
    "engine_name",
    type=click.Choice(["doslova", "mfa"]),
    default="doslova",
    help="mfa: the collection's MFA model gives the times, once the text is found.",
)
@add_output_option("A CTM file; for one recording, any format that Doslova writes.")
def align_transcripts(
    path: Path,
    transcript: Path | None,
    collection_name: str | None,
    language_options: LanguageOptions | None,
    fast: bool,
    adapt: bool,
    engine_name: str,
    output: Path,
) -> None:
    """Give every word of a transcript its time. Nothing is changed.

    PATH is a recording, or a folder of them, each with a transcript of the same name.
    """
    is_ctm_output = output.suffix.lower() == ".ctm"
    if path.is_dir() and (transcript or not is_ctm_output):
        raise click.UsageError("A folder takes no TRANSCRIPT, and its output is a .ctm file.")
    if fast and adapt:
        raise click.UsageError("Give either --fast or --adapt.")
    set_up_django()
    from timedtext.formats.ctm import render_ctm
    from timedtext.formats.registry import get_format, write_transcript
    from transcribe.cli.file_alignment import FileAligner

    bar = ProgressBar()
    transcripts, has_failures = _read_transcripts(path, transcript, bar)
    if not transcripts:
        raise SystemExit(1)
    mfa_engine = (
        _load_mfa_engine(collection_name, language_options) if engine_name == "mfa" else None
    )
    # Rejects an unknown output format before the slow steps.
    get_format(output)
    load_engine = cache(partial(_load_doslova_engine, collection_name, language_options, bar))
    # Without a collection, the compact model needs no database.
    if fast and language_options and not collection_name:
        lexicon = language_options.load_lexicon()
    else:
        lexicon = load_engine().lexicon
    aligner = FileAligner(lexicon, load_engine, fast, bar)
    if adapt:
        aligner.adapt_engine(transcripts)
    if not (results := dict(aligner.align_files(transcripts, mfa_engine))):
        raise SystemExit(1)
    bar.clear()
    if is_ctm_output:
        ctm_texts = (render_ctm(result, audio_path.stem) for audio_path, result in results.items())
        output.write_text("".join(ctm_texts), encoding="utf-8")
    else:
        write_transcript(results[path], output)
    if has_failures or len(results) < len(transcripts):
        raise SystemExit(1)


def _load_doslova_engine(
    collection_name: str | None, language_options: LanguageOptions | None, bar: ProgressBar
) -> DoslovaEngine:
    from transcribe.cli.engines import select_doslova_engine

    open_database()
    return select_doslova_engine(collection_name, language_options, bar)


def _load_mfa_engine(
    collection_name: str | None, language_options: LanguageOptions | None
) -> MfaCheckEngine:
    from transcribe.cli.engines import select_mfa_engine

    open_database()
    return select_mfa_engine(collection_name, language_options)


def _read_transcripts(
    path: Path, transcript_path: Path | None, bar: ProgressBar
) -> tuple[dict[Path, Transcript], bool]:
    """Return the transcripts by audio path, and whether any file was reported as unreadable."""
    from audio.decode import validate_audio_file
    from audio.tracks import describe_track_selection, select_tracks
    from timedtext.formats.registry import read_transcript
    from timedtext.options import ReadOptions
    from timedtext.report import build_read_report
    from transcribe.cli.discovery import is_recording, list_files
    from transcribe.core.exceptions import ServiceError
    from transcribe.imports.pairing import TranscriptIndex

    all_paths = list_files(path) if path.is_dir() else list(path.parent.iterdir())
    audio_paths = list(filter(is_recording, all_paths)) if path.is_dir() else [path]
    if not audio_paths:
        raise ServiceError("There are no recordings in %(path)s.", path=path)
    transcript_index = TranscriptIndex(all_paths)
    transcripts = {}
    for audio_path in audio_paths:
        # The file that an error is reported for.
        current_path = audio_path
        try:
            validate_audio_file(audio_path)
            current_path = (
                transcript_path or transcript_index.find_transcript(audio_path) or audio_path
            )
            if current_path == audio_path:
                raise ServiceError("It has no transcript of the same name.")
            transcript = read_transcript(current_path, ReadOptions(recording=audio_path.stem))
            transcripts[audio_path] = transcript.mark_words_imported()
            bar.print_messages(current_path, build_read_report(transcript).messages)
            bar.print_messages(audio_path, describe_track_selection(select_tracks(audio_path)))
        except DoslovaError as error:
            bar.print_line(f"{current_path}: {error}", err=True)
    return transcripts, len(transcripts) < len(audio_paths)
