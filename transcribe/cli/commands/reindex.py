import click

from transcribe.cli.progress import ProgressBar
from transcribe.cli.startup import open_database


@click.command("reindex")
def run_reindex() -> None:
    """Make the search index anew. Searches and edits go on meanwhile."""
    open_database()
    from transcribe.search.services.rebuilding import rebuild_index

    bar = ProgressBar()
    rebuild_index(bar.start_step("Indexing"))
    bar.print_line("The new index is in use.")
