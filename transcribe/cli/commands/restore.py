import os
from collections.abc import Sequence
from pathlib import Path

import click

from transcribe.cli.options import INPUT_FILE
from transcribe.cli.progress import ProgressBar
from transcribe.cli.startup import open_database


@click.command("restore")
@click.argument("file", type=INPUT_FILE, required=False)
@click.option(
    "--reapply-from",
    "source_paths",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="A later backup or the old data folder, whose restrictions and account deletions are "
    "applied again. Without FILE, they are applied to the site as it is. It may be repeated.",
)
def restore_site(file: Path | None, source_paths: tuple[Path, ...]) -> None:
    """Bring a backup back into an empty site, on one machine or in a cluster.

    Later restrictions, embargoes, unpublishing and account deletions are applied again. They come
    from this site's stored files, from the newest backup beside FILE, and from --reapply-from.
    """
    if not (file or source_paths):
        raise click.UsageError("Missing argument 'FILE'.")
    open_database()
    from transcribe.core.process_roles import get_running_roles
    from transcribe.operations.privacy.replay import find_newest_backup, reapply_journal
    from transcribe.search.services.rebuilding import rebuild_index

    if file and get_running_roles():
        raise click.ClickException("A server is running on this site. Stop it first.")
    bar = ProgressBar()
    newest_backup = find_newest_backup(file) if file else None
    sources = _import_privacy_records(source_paths, newest_backup, bar)
    backup_time = _restore_backup(file, bar) if file else None
    results = list(reapply_journal())
    for line, succeeded in results:
        bar.print_line(line, err=not succeeded)
    if file:
        rebuild_index(bar.start_step("Indexing"))
        bar.print_line(f"The backup of {backup_time} is restored.")
    applied_count = sum(succeeded for _line, succeeded in results)
    bar.print_line(
        f"Later restrictions, hidden items and account deletions applied again: {applied_count} "
        f"(looked in {', '.join(sources)})."
    )
    if file:
        bar.print_line(
            "Any that are not recorded there are undone: their words and accounts are back. To "
            "apply them, run `doslova restore --reapply-from PATH` with the old data folder or a "
            "later backup, before you start the server.",
            err=True,
        )
    _require_complete_site(len(results) - applied_count)


def _import_privacy_records(
    source_paths: Sequence[Path], newest_backup: Path | None, bar: ProgressBar
) -> list[str]:
    """Copy the sources' records into the site's journal, and return a description of each source.

    The journal is persistent, so a restore that is interrupted and repeated finds them too.
    """
    from transcribe.core.exceptions import ServiceError
    from transcribe.operations.privacy.journal import write_journal_records
    from transcribe.operations.privacy.replay import read_source_records

    sources = ["this site's stored files", *map(str, source_paths)]
    for path in source_paths:
        write_journal_records(read_source_records(path))
    if newest_backup:
        try:
            write_journal_records(read_source_records(newest_backup))
            sources.append(str(newest_backup))
        # Not fatal: a corrupt newest backup may be the reason for restoring an older one.
        except ServiceError as error:
            bar.print_line(str(error), err=True)
    return sources


def _restore_backup(file: Path, bar: ProgressBar) -> str:
    """Restore the backup, and return its creation time."""
    from transcribe.operations.backup.archive import MANIFEST_NAME
    from transcribe.operations.backup.restore import restore_backup

    manifest = restore_backup(file, bar.start_step)
    if os.environ.get("DOSLOVA_SECRET_KEY") not in (None, "", manifest["secret_key"]):
        bar.print_line(
            "Its secret key was another: people must log in again, and blocks on guests' addresses "
            f"lapse. To keep both, set DOSLOVA_SECRET_KEY to the one in its {MANIFEST_NAME}.",
            err=True,
        )
    return str(manifest["made"])


def _require_complete_site(failure_count: int) -> None:
    from transcribe.operations.inventory import find_missing_files

    if failure_count:
        raise click.ClickException(f"Restrictions to make by hand: {failure_count}.")
    if missing_names := find_missing_files():
        raise click.ClickException(
            f"The site lacks {len(missing_names)} stored files, such as {missing_names[0]}. "
            "Copy them from files/ in another backup."
        )
