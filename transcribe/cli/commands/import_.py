from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from timedtext.options import ReadOptions
from transcribe.cli.options import LanguageOptions, add_language_options
from transcribe.cli.progress import ProgressBar
from transcribe.cli.read_options import add_read_options
from transcribe.cli.startup import open_database

if TYPE_CHECKING:
    from transcribe.cli.import_output import ImportOutput
    from transcribe.corpus.models.collection import Collection


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--collection", "collection_name", required=True, metavar="NAME", help="Made if it is new."
)
@add_language_options
@click.option("--manual", is_flag=True, help="People wrote the transcripts.")
@click.option("--no-draft", is_flag=True, help="Cut untranscribed audio into empty segments.")
@add_read_options
@click.option("--json", "as_json", is_flag=True, help="Print a list with an object for each file.")
def import_paths(
    paths: Sequence[Path],
    collection_name: str,
    language_options: LanguageOptions | None,
    manual: bool,
    no_draft: bool,
    read_options: ReadOptions,
    as_json: bool,
) -> None:
    """Import audio or video files, or folders of them.

    A transcript of the same name (talk.eaf or talk.srt for talk.mp3) is aligned with its
    recording. It must be beside it, or be named in PATHS. A recording without one gets a machine
    draft. Over a recording that is already there, a transcript replaces the automatic words and
    keeps the manual ones; see `doslova overwrite`. A CSV or XLSX sheet gives recordings their
    title, date, source, rights and tags, and its other columns fill the catalogue's fields. Every
    file that is not used is reported.
    """
    open_database()
    from transcribe.cli.import_output import ImportOutput
    from transcribe.cli.job_runner import wait_for_jobs
    from transcribe.imports.services.submission import submit_files
    from transcribe.jobs.models import Job

    bar = ProgressBar()
    output = ImportOutput(bar, as_json)
    collection = _get_or_create_collection(collection_name, language_options)
    file_paths, sibling_paths = _expand_paths(paths, output)
    finished_jobs = collection.jobs.exclude(state__in=Job.UNFINISHED)
    earlier_job_ids = list(finished_jobs.values_list("pk", flat=True))

    for path, result in submit_files(
        collection,
        file_paths,
        sibling_paths,
        manual,
        draft=not no_draft,
        read_options=read_options,
        is_explicit_pair=len(paths) == 2 and all(path.is_file() for path in paths),
    ):
        output.add_result(path, result)

    jobs = collection.jobs.filter(recording__in=list(output.entries_by_recording_id))
    for job in wait_for_jobs(jobs.exclude(pk__in=earlier_job_ids), bar):
        output.add_finished_job(job)
    output.print_json()
    if output.has_failures:
        raise SystemExit(1)


def _get_or_create_collection(name: str, options: LanguageOptions | None) -> Collection:
    """Return the collection `name`. If it exists, any language options must match its settings."""
    from transcribe.corpus.selectors.collections import find_collection
    from transcribe.corpus.services.collections import create_collection

    collection = find_collection(name)
    if options is None:
        if collection is None:
            raise click.UsageError(f"“{name}” is a new collection. Give its --language.")
        return collection
    lexicon = options.load_lexicon()
    if collection is None:
        return create_collection(
            name, options.language_code, options.letters, options.like, options.mixed_codes
        )
    if collection.language != lexicon.language.code:
        raise click.UsageError(f"The language of “{name}” is {collection.language}.")
    mixed_codes = [language.code for language in lexicon.mixed_languages]
    comparisons = (
        (options.letters, collection.letters),
        (options.like, collection.like),
        (mixed_codes, collection.mixed),
    )
    if any(value and value != stored_value for value, stored_value in comparisons):
        raise click.UsageError(f"“{name}” was made with other --letters, --like or --mix.")
    return collection


def _expand_paths(paths: Sequence[Path], output: ImportOutput) -> tuple[list[Path], list[Path]]:
    """Return the files to import, and the other files in `paths` or beside them.

    The transcripts of a directory without recordings count as named, so that they pair with
    recordings in other directories.
    """
    from timedtext.exceptions import Message
    from transcribe.cli.discovery import find_siblings, is_importable, list_files
    from transcribe.imports.pairing import is_transcript_file
    from transcribe.imports.results import UploadResult

    file_paths: list[Path] = []
    sibling_paths: list[Path] = []
    for path in paths:
        directory_paths = list_files(path) if path.is_dir() else []
        selected_paths = list(filter(is_importable, directory_paths)) if path.is_dir() else [path]
        if not selected_paths and len(paths) > 1:
            selected_paths = list(filter(is_transcript_file, directory_paths))
        if selected_paths and path.exists():
            file_paths += selected_paths
            sibling_paths += directory_paths
        else:
            text = "There are no recordings in it." if path.is_dir() else "There is no such file."
            output.add_result(path, UploadResult("failed", Message(text)))
    named_files = [path for path in paths if path.is_file() and not is_transcript_file(path)]
    sibling_paths += find_siblings(named_files)
    distinct_paths = dict.fromkeys(file_paths)
    distinct_siblings = dict.fromkeys(path for path in sibling_paths if path not in distinct_paths)
    return list(distinct_paths), list(distinct_siblings)
