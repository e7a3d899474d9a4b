from pathlib import Path

import click

from recognizer.diarization.limits import MAX_SPEAKER_COUNT
from transcribe.cli.options import INPUT_FILE, add_output_option
from transcribe.cli.progress import ProgressBar


@click.command("diarize")
@click.argument("audio", type=INPUT_FILE)
@click.option(
    "--speakers",
    "speaker_count",
    type=click.IntRange(1, MAX_SPEAKER_COUNT),
    metavar="N",
    help="The number of speakers, if you know it. By default it is estimated.",
)
@add_output_option("The RTTM file to write.")
def diarize_file(audio: Path, speaker_count: int | None, output: Path) -> None:
    """Find who speaks when in a recording. It needs no collection."""
    if output.suffix.lower() != ".rttm":
        raise click.BadParameter("The name must end in .rttm.", param_hint="--output")
    from audio.source import open_audio
    from recognizer.diarization.channels import list_channels
    from recognizer.diarization.pipeline import diarize_audio
    from timedtext.formats.rttm import render_rttm

    bar = ProgressBar()
    with open_audio(audio) as source:
        progress = bar.start_step("Telling the speakers apart")
        diarization = diarize_audio(source, list_channels(audio), speaker_count, progress)
    output.write_text(render_rttm(diarization.turns, audio.stem), encoding="utf-8")
    detected_count = len({turn.speaker for turn in diarization.turns})
    method = " (from separate channels)" if diarization.has_used_channels else ""
    bar.print_line(f"Speakers: {detected_count}{method}. Turns: {len(diarization.turns)}.")
