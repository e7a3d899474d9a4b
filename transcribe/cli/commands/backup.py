from pathlib import Path

import click

from transcribe.cli.progress import ProgressBar
from transcribe.cli.startup import open_database


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def run_backup(file: Path) -> None:
    """Write the whole site into one file. People may go on editing meanwhile."""
    if not file.parent.is_dir():
        raise click.UsageError(f"There is no folder {file.parent}.")
    open_database()
    from django.conf import settings

    from transcribe.accounts.models import User
    from transcribe.corpus.models.collection import Collection
    from transcribe.operations.backup.create import create_backup

    # A scheduled run without the site's environment must not overwrite a backup with an empty one.
    if not (User.objects.exists() or Collection.objects.exists()):
        raise click.ClickException(
            f"The site in {settings.DATA_DIRECTORY} is empty. Check DOSLOVA_DATA."
        )
    bar = ProgressBar()
    missing_names = create_backup(file, bar.start_step)
    bar.print_line(f"The site is in {file} ({file.stat().st_size / 10**6:,.0f} MB).")
    if missing_names:
        raise click.ClickException(
            f"It lacks {len(missing_names)} stored files, such as {missing_names[0]}. "
            "Back up again; if they are still missing, run `doslova doctor`."
        )
