from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from transcribe.cli.options import INPUT_FILE, add_output_option
from transcribe.cli.progress import ProgressBar
from transcribe.cli.startup import open_database, require_collection

if TYPE_CHECKING:
    from transcribe.corpus.models.collection import Collection
    from transcribe.model_registry.models import RecognizerVersion


@click.command("recognize")
@click.argument("audio", type=INPUT_FILE)
@click.option("--collection", "collection_name", required=True, metavar="NAME")
@click.option(
    "--base",
    "base_model",
    metavar="MODEL",
    default="",
    help="Use this stock model instead: a Whisper, nvidia/parakeet-tdt-0.6b-v3, or "
    "turbo+parakeet for the vote of both.",
)
@click.option("--number", type=int, metavar="N", help="Use this recogniser of the collection.")
@add_output_option("A CTM file, or any format that Doslova writes.")
def recognize_file(
    audio: Path, collection_name: str, base_model: str, number: int | None, output: Path
) -> None:
    """Draft a recording with a collection's active recogniser. Nothing is changed."""
    if base_model and number is not None:
        raise click.UsageError("Give either --base or --number.")
    open_database()
    from audio.source import open_audio
    from timedtext.formats.registry import get_format
    from transcribe.cli.engines import compute_cache_key
    from transcribe.model_registry.inference.recognition import recognize_audio

    version = _select_recognizer(require_collection(collection_name), base_model, number)
    output_format = get_format(output)
    bar = ProgressBar()
    with open_audio(audio) as source:
        draft = recognize_audio(version, source, compute_cache_key(audio), bar.start_job_step)
        draft = replace(draft, media=audio.name, duration=source.duration)
    bar.clear()
    output.write_bytes(output_format.render(draft, audio.stem))


def _select_recognizer(
    collection: Collection, base_model: str, number: int | None
) -> RecognizerVersion:
    """Return the requested version, by default the active one. Number 0 is the pretrained one."""
    from transcribe.model_registry.selectors import (
        build_pretrained_recognizer,
        get_active_recognizer,
    )

    if base_model or number == 0:
        return build_pretrained_recognizer(collection, base_model)
    if number is not None:
        if version := collection.recognizers.filter(number=number).first():
            return version
        raise click.UsageError(f"“{collection}” has no recogniser {number}.")
    if version := get_active_recognizer(collection):
        return version
    raise click.ClickException("Whisper lacks this language. Run `doslova train recognizer`.")
