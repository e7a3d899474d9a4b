from dataclasses import replace
from pathlib import Path

import click

from timedtext.exceptions import FormatError
from timedtext.options import ReadOptions
from transcribe.cli.read_options import add_read_options

# These name the recording on each line, so one file can hold several recordings.
MULTI_RECORDING_FORMATS = ("ctm", "stm")
WORD_TIME_FORMATS = ("ctm", "eaf", "subjs", "textgrid")
TIER_FORMATS = ("eaf", "json", "textgrid")


@click.command("convert")
@click.argument("source", metavar="IN", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("target", metavar="OUT", type=click.Path(dir_okay=False, path_type=Path))
@add_read_options
def convert_transcript(source: Path, target: Path, read_options: ReadOptions) -> None:
    """Convert a transcript from one format to another. The extensions name the formats:

    .eaf, .TextGrid, .trs, .sub.js, .vtt, .srt, .stm, .ctm, .docx, .txt and .json (Doslova's own).
    These are only read: .sbv, .odt, .rtf, .lab, and the JSON of Whisper and similar tools.
    """
    from timedtext.formats.registry import get_format, get_stem, read_transcripts, select_recording
    from timedtext.report import build_read_report

    try:
        target_format = get_format(target)
    except FormatError as error:
        raise click.UsageError(f"{target}: {error}") from error
    if target.exists() and source.exists() and target.samefile(source):
        raise click.UsageError("IN and OUT are the same file.")
    read_options = replace(read_options, lenient=True)
    try:
        transcripts = read_transcripts(source, read_options)
        if target_format.key not in MULTI_RECORDING_FORMATS or read_options.recording:
            transcripts = dict([select_recording(transcripts, read_options)])
        content = b"".join(
            target_format.render(transcript, name or get_stem(source))
            for name, transcript in transcripts.items()
        )
    except FormatError as error:
        raise FormatError("%(path)s: %(cause)s", path=source, cause=error) from error
    target.write_bytes(content)

    for name, transcript in transcripts.items():
        lines = list(map(str, build_read_report(transcript).messages))
        has_word_times = all(word.timed for word in transcript.iter_words())
        if target_format.key in WORD_TIME_FORMATS and not has_word_times:
            lines.append(
                "Words that had no times got estimates; `doslova align` finds the real ones."
            )
        if transcript.tiers and target_format.key not in TIER_FORMATS:
            lines.append(f"{target_format.name} has no place for the other tiers.")
        title = f"{source} ({name})" if len(transcripts) > 1 else source
        click.echo(f"{title}: " + "\n  ".join(lines), err=True)
