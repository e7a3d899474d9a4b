from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import click

from timedtext.exceptions import FormatError
from timedtext.options import ReadOptions
from transcribe.cli.commands.convert import MULTI_RECORDING_FORMATS
from transcribe.cli.options import (
    INPUT_FILE,
    LanguageOptions,
    add_language_options,
    add_output_option,
)
from transcribe.cli.read_options import add_read_options

if TYPE_CHECKING:
    from recognizer.voting.combination import Acoustics
    from timedtext.records import Transcript

UTTERANCE_FORMATS = ("trn", "kaldi", "table", "lines")
# A transcript that shares fewer of its word bigrams with the first one gets a warning.
MIN_SHARED_BIGRAM_FRACTION = 0.1
MIN_COMPARED_BIGRAM_COUNT = 20


@click.command("combine")
@click.argument("paths", metavar="HYP...", type=INPUT_FILE, nargs=-1, required=True)
@add_output_option("Any format that Doslova writes. JSON and CTM keep the confidences.")
@add_language_options
@click.option("--audio", type=INPUT_FILE, help="The recording, whose phone scores break ties.")
@click.option(
    "--collection", "collection_name", metavar="NAME", help="With --audio: use its aligner."
)
@click.option(
    "--hyp-format",
    type=click.Choice([*UTTERANCE_FORMATS, "transcript"]),
    help="Detected unless given.",
)
@add_read_options
def combine_hypotheses(
    paths: Sequence[Path],
    output: Path,
    language_options: LanguageOptions | None,
    audio: Path | None,
    collection_name: str | None,
    hyp_format: str | None,
    read_options: ReadOptions,
) -> None:
    """Combine several systems' transcripts by voting on each word (ROVER).

    List the most accurate system first. HYP may be any transcript that Doslova reads, or a list
    of utterances: trn, Kaldi text, TSV, CSV, JSON Lines or plain lines. The language, by default
    that of the transcripts, selects numeral readings and word frequencies.
    """
    if len(paths) < 2:
        raise click.UsageError("Give at least two HYP files.")
    if output.exists() and any(map(output.samefile, paths)):
        raise click.UsageError(f"{output} is both an input and the output.")
    if collection_name and not audio:
        raise click.UsageError("--collection needs --audio.")
    language = language_options.load_lexicon().language.code if language_options else ""
    formats = [hyp_format or _detect_format(path, read_options.encoding) for path in paths]
    if "transcript" not in formats:
        if audio:
            raise click.UsageError("--audio needs transcripts with times, not lists of utterances.")
        _combine_utterance_files(paths, formats, output, language, read_options.encoding)
        return
    if len(set(formats)) > 1:
        index = next(index for index, name in enumerate(formats) if name != "transcript")
        raise click.UsageError(
            f"{paths[index]} is a list of utterances ({formats[index]}), but "
            f"{paths[formats.index('transcript')]} is a transcript. Give files of one kind, or "
            "--hyp-format."
        )
    from recognizer.voting.combination import combine_transcripts
    from timedtext.formats.registry import get_format, get_stem

    with _prefix_errors(output):
        output_format = get_format(output)
    recordings = _read_recordings(paths, read_options)
    if len(recordings) > 1 and (audio or output_format.key not in MULTI_RECORDING_FORMATS):
        raise click.UsageError(
            f"The files hold {len(recordings)} recordings. Select one with --recording"
            + ("." if audio else ", or write a .ctm or .stm file.")
        )
    content = b""
    for name, transcripts in recordings.items():
        _warn_about_mismatches(paths, transcripts, name)
        code = language or ("" if collection_name else _get_common_language(transcripts))
        options = language_options or (LanguageOptions(code, "", "", ()) if code else None)
        with _open_acoustics(audio, collection_name, options) as acoustics:
            code = acoustics.lexicon.language.code if acoustics else code
            combined = combine_transcripts(transcripts, code, acoustics)
        with _prefix_errors(output):
            content += output_format.render(combined, name or get_stem(output))
    output.write_bytes(content)


@contextmanager
def _prefix_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise FormatError("%(path)s: %(cause)s", path=path, cause=error) from error


def _detect_format(path: Path, encoding: str) -> str:
    """Return one of UTTERANCE_FORMATS, or "transcript". A .txt file without ids is a transcript."""
    from scoring.reading import FORMAT_BY_EXTENSION, TEXT_EXTENSIONS, detect_format
    from timedtext.io.text import read_text

    extension = path.suffix.lower()
    name = FORMAT_BY_EXTENSION.get(extension)
    if extension in TEXT_EXTENSIONS:
        with _prefix_errors(path):
            name = detect_format(read_text(path, encoding or None), path.name)
    if name not in UTTERANCE_FORMATS or (name, extension) == ("lines", ".txt"):
        return "transcript"
    return name


def _combine_utterance_files(
    paths: Sequence[Path], formats: Sequence[str], output: Path, language: str, encoding: str
) -> None:
    from recognizer.voting.utterances import (
        OUTPUT_EXTENSIONS,
        combine_utterances,
        render_utterances,
    )
    from scoring.reading import Reader
    from scoring.types import PairingKind

    extension = output.suffix.lower()
    if extension not in OUTPUT_EXTENSIONS:
        extensions = ", ".join(filter(None, OUTPUT_EXTENSIONS))
        raise click.UsageError(f"{output}: a list of utterances needs one of {extensions}.")
    sources = [
        Reader(hypothesis=True, format=name, encoding=encoding or None).read(path)
        for path, name in zip(paths, formats, strict=True)
    ]
    utterances = list(combine_utterances(sources, language))
    has_ids = sources[0].kind is PairingKind.IDS
    output.write_text(render_utterances(utterances, extension, has_ids), encoding="utf-8")


def _read_recordings(
    paths: Sequence[Path], read_options: ReadOptions
) -> dict[str, list[Transcript]]:
    """Return one transcript per path, by recording. Names must match only if a file has several."""
    from timedtext.formats.registry import read_transcripts, select_recording
    from timedtext.records import Transcript

    files = []
    for path in paths:
        with _prefix_errors(path):
            transcripts = read_transcripts(path, read_options)
            if read_options.recording:
                transcripts = dict([select_recording(transcripts, read_options)])
        files.append(transcripts)
    names = list(dict.fromkeys(name for transcripts in files for name in transcripts))
    if all(len(transcripts) == 1 for transcripts in files):
        name = next(filter(None, names), "")
        return {name: [item for transcripts in files for item in transcripts.values()]}
    for path, transcripts in zip(paths, files, strict=True):
        if all(other is transcripts or not other.keys() & transcripts.keys() for other in files):
            raise click.UsageError(
                f"{path} has no recording name in common with another file. "
                "Select one recording with --recording."
            )
    # A CTM file has no line for a recording in which its system recognized nothing.
    return {name: [item.get(name, Transcript()) for item in files] for name in names}


def _get_common_language(transcripts: Sequence[Transcript]) -> str:
    codes = [transcript.language for transcript in transcripts if transcript.language]
    if len({code.lower().partition("-")[0] for code in codes}) > 1:
        names = ", ".join(dict.fromkeys(codes))
        raise click.UsageError(f"The files have different languages: {names}. Give --language.")
    return codes[0] if codes else ""


def _warn_about_mismatches(
    paths: Sequence[Path], transcripts: Sequence[Transcript], recording_name: str
) -> None:
    bigram_sets = [
        set(pairwise(word.wordform for word in transcript.iter_words()))
        for transcript in transcripts
    ]
    for path, transcript, bigrams in zip(paths, transcripts, bigram_sets, strict=True):
        label = f"{path}, {recording_name}" if recording_name else path
        bigram_count = min(len(bigrams), len(bigram_sets[0]))
        if not any(transcript.iter_words()):
            click.echo(f"{label}: there are no words.", err=True)
        elif (
            bigram_count >= MIN_COMPARED_BIGRAM_COUNT
            and len(bigrams & bigram_sets[0]) < MIN_SHARED_BIGRAM_FRACTION * bigram_count
        ):
            message = f"{label}: little text matches {paths[0]}. It may be another recording."
            click.echo(message, err=True)


@contextmanager
def _open_acoustics(
    audio: Path | None, collection_name: str | None, language_options: LanguageOptions | None
) -> Iterator[Acoustics | None]:
    if audio is None:
        yield None
        return
    from audio.decode import validate_audio_file
    from transcribe.cli.progress import ProgressBar
    from transcribe.cli.startup import open_database

    validate_audio_file(audio)
    open_database()
    from recognizer.voting.combination import Acoustics
    from transcribe.cli.engines import select_doslova_engine

    bar = ProgressBar()
    engine = select_doslova_engine(collection_name, language_options, bar)
    with engine.open_emissions(audio) as emissions:
        progress = bar.start_step("Computing phone scores")
        emissions.prefetch_emissions(0, emissions.audio.duration, progress)
        bar.clear()
        yield Acoustics(emissions, engine.lexicon)
