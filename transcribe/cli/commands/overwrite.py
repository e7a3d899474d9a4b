from pathlib import Path
from typing import TYPE_CHECKING

import click

from timedtext.options import ReadOptions
from transcribe.cli.progress import ProgressBar
from transcribe.cli.read_options import add_read_options
from transcribe.cli.startup import open_database, require_collection

if TYPE_CHECKING:
    from transcribe.imports.overwrite.preview import Preview


@click.command("overwrite")
@click.argument("path", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--collection", "collection_name", required=True, metavar="NAME")
@click.option("--dry-run", is_flag=True, help="Only print the differences.")
@click.option("--yes", "is_confirmed", is_flag=True, help="Do not ask before replacing.")
@add_read_options
def overwrite_transcript(
    path: Path, collection_name: str, dry_run: bool, is_confirmed: bool, read_options: ReadOptions
) -> None:
    """Let a corrected file replace manual words too.

    It prints the differences and asks before it replaces them. The recording is the one imported
    under the name of FILE (talk.mp3 for talk.eaf), or under the name that --recording gives.
    The recording's History page can undo the replacement.
    """
    open_database()
    from timedtext.formats.registry import get_stem
    from transcribe.cli.job_runner import wait_for_jobs
    from transcribe.core.storage import file_storage
    from transcribe.exchange.services import RecordingMatcher
    from transcribe.imports.overwrite.preview import confirm_preview, create_preview

    matcher = RecordingMatcher(require_collection(collection_name))
    recording = matcher.match_row({"file": read_options.recording or get_stem(path)})
    preview = create_preview(recording, path, read_options)
    _print_preview(preview)
    if not preview.rows:
        return
    if dry_run or not (is_confirmed or click.confirm("Replace with the file's text?", err=True)):
        file_storage.remove_entry(preview.storage_name)
        click.echo("Nothing was changed.", err=True)
        return
    job = confirm_preview(recording, preview.token, None)
    for finished_job in wait_for_jobs(recording.jobs.filter(pk=job.pk), ProgressBar()):
        if finished_job.state == job.State.FAILED:
            raise click.ClickException(finished_job.message)
        click.echo(f"{path}: {finished_job.message}")


def _print_preview(preview: Preview) -> None:
    from transcribe.core.template_filters import format_timestamp

    click.echo(" ".join(map(str, preview.messages)), err=True)
    for row in preview.rows:
        heading = row.tier or ("manual" if row.is_manual else "automatic")
        click.echo(f"{format_timestamp(row.start)} {heading}")
        for sign, lines in (("-", row.old_lines), ("+", row.new_lines)):
            for line in lines:
                click.echo(f"{sign} {line}")
    click.echo(f"Differences: {len(preview.rows)}.")
