from functools import partial
from pathlib import Path

import click

from transcribe.cli.progress import ProgressBar
from transcribe.cli.startup import open_database, require_collection
from transcribe.core.exceptions import ServiceError


@click.command("export")
@click.option("--collection", "collection_name", required=True, metavar="NAME")
@click.option("--format", "format_name", required=True, metavar="FORMAT")
@click.option("--audio", is_flag=True, help="Put each original recording beside its transcript.")
@click.option(
    "-o",
    "--output",
    "output_directory",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Made if it is new.",
)
@click.option(
    "--overwrite", is_flag=True, help="Also replace files that you created or modified there."
)
def run_export(
    collection_name: str, format_name: str, audio: bool, output_directory: Path, overwrite: bool
) -> None:
    """Export a collection. FORMAT is one of these:

    \b
    A transcript for each recording:
      eaf, textgrid, trs, sub.js, vtt, srt, stm, ctm, docx, txt, json
    A reading page beside its audio, or OHMS XML, for each recording:
      html, ohms
    A sheet of the chapters:
      chapters
    A sheet of the recordings' titles, dates, sources, rights and tags:
      metadata
    The trusted manual speech as a training set:
      kaldi, mfa, huggingface
    """
    open_database()
    from transcribe.exchange.export_directory import ExportDirectory
    from transcribe.exchange.exports import (
        TRAINING_SET_LAYOUTS,
        export_collection,
        parse_export_key,
    )
    from transcribe.exchange.training_sets import find_training_set_files

    try:
        export_key = parse_export_key(format_name)
    except ServiceError as error:
        raise click.UsageError(str(error)) from error
    collection = require_collection(collection_name)
    bar = ProgressBar()
    export_directory = ExportDirectory(
        output_directory, f"{collection.slug}-{export_key}", overwrite
    )
    unrecorded_paths = (
        find_training_set_files(output_directory) if export_key in TRAINING_SET_LAYOUTS else []
    )
    # An export without --audio keeps the originals of an earlier one, unless they are restricted.
    checksums = collection.recordings.filter(silenced="").values_list("checksum", flat=True)
    retained_checksums = set() if audio else set(checksums)
    try:
        entries = export_collection(collection, export_key, audio, partial(bar.update, "Exporting"))
    except ServiceError:
        # Nothing is left to export, which restrictions can cause. The earlier files are all stale.
        if export_directory.has_recorded_files():
            counts = export_directory.write((), unrecorded_paths, retained_checksums)
            bar.print_line(
                f"Earlier files removed from {output_directory}: {counts.removed_count}."
            )
        raise
    counts = export_directory.write(entries, unrecorded_paths, retained_checksums)
    changes = {"replaced": counts.replaced_count, "removed": counts.removed_count}
    details = ", ".join(f"{count} {change}" for change, count in changes.items() if count)
    suffix = f" ({details})" if details else ""
    bar.print_line(f"Files written to {output_directory}: {counts.file_count}{suffix}.")
