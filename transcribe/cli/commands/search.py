import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from transcribe.cli.options import OUTPUT_FILE
from transcribe.cli.startup import open_database, require_collection

if TYPE_CHECKING:
    from django.db.models import Q, QuerySet

    from transcribe.catalog.dates import PartialDate
    from transcribe.corpus.models.collection import Collection

EXPORT_SUFFIXES = (".csv", ".zip")
SPEECH_OPTIONS = ("-o", "--counts", "--manual or --automatic")
UNSUPPORTED_OPTIONS = {
    "annotations": (*SPEECH_OPTIONS, "--match"),
    "catalog": (*SPEECH_OPTIONS, "--speaker"),
    "chapters": (*SPEECH_OPTIONS, "--speaker", "--match"),
    "books": (*SPEECH_OPTIONS, "--speaker", "--recording", "--since", "--until", "--field"),
}


@click.command("search")
@click.argument("query")
@click.option(
    "--match",
    type=click.Choice(["inflected", "exact", "sound", "phones", "regex"]),
    default="inflected",
    show_default=True,
)
@click.option("--collection", "collection_name", metavar="NAME", help="Search this one alone.")
@click.option("--recording", metavar="TITLE", help="Search this one alone; its number will do too.")
@click.option("--speaker", metavar="NAME", default="", help="Only what this person says.")
@click.option("--since", metavar="DATE", help="Recorded in or after 1989, 1989-11 or 1989-11-17.")
@click.option("--until", metavar="DATE", help="Recorded in or before.")
@click.option(
    "--field",
    "field_options",
    metavar="NAME=WORDS",
    multiple=True,
    help="Only recordings whose field contains these words.",
)
@click.option("--manual/--automatic", default=None, help="Only people's text, or only machines'.")
@click.option("--limit", type=click.IntRange(0, 10**9), metavar="N", help="The first so many hits.")
@click.option(
    "--counts", "show_counts", is_flag=True, help="Print counts by recording and speaker."
)
@click.option(
    "--annotations",
    "in_annotations",
    is_flag=True,
    help="Search translations and notes, not the speech.",
)
@click.option(
    "--catalog",
    "in_catalog",
    is_flag=True,
    help="Search titles and fields. With '' as QUERY, list what the filters select.",
)
@click.option("--chapters", "in_chapters", is_flag=True, help="Search chapters.")
@click.option("--books", "in_books", is_flag=True, help="Search the books that are open.")
@click.option("--json", "as_json", is_flag=True, help="Print a list as JSON.")
@click.option(
    "-o",
    "--output",
    type=OUTPUT_FILE,
    help="Write the hits to a .csv file, or their clips and TextGrids to a .zip file.",
)
def search_transcripts(
    query: str,
    match: str,
    collection_name: str | None,
    recording: str | None,
    speaker: str,
    since: str | None,
    until: str | None,
    field_options: Sequence[str],
    manual: bool | None,
    limit: int | None,
    show_counts: bool,
    in_annotations: bool,
    in_catalog: bool,
    in_chapters: bool,
    in_books: bool,
    as_json: bool,
    output: Path | None,
) -> None:
    """Find words in the transcripts.

    \b
    bridge            any form of the word; diacritics may be left out
    =bridge           this form alone
    bri*              words that start so
    '*idge'           words that end so
    're:/b[rl]i.*/'   words that match this regular expression
    '"stone bridge"'  a phrase
    ~Alacoque         whatever sounds like it
    '/# s t r/'       phones; # is the edge of a word
    '/<vowel> [m n]/' classes of phones

    AND, OR, NOT and brackets combine these within a segment.
    """
    if output and (show_counts or as_json or output.suffix.lower() not in EXPORT_SUFFIXES):
        raise click.UsageError("-o takes a .csv or .zip file, and neither --counts nor --json.")
    source = _select_source(
        {
            "annotations": in_annotations,
            "catalog": in_catalog,
            "chapters": in_chapters,
            "books": in_books,
        },
        {
            "-o": output,
            "--counts": show_counts,
            "--manual or --automatic": manual is not None,
            "--match": match != "inflected",
            "--speaker": speaker,
            "--recording": recording,
            "--since": since,
            "--until": until,
            "--field": field_options,
        },
    )
    open_database()
    from django.conf import settings

    from transcribe.core.template_filters import format_timestamp
    from transcribe.corpus.models.collection import Collection
    from transcribe.search.query.parser import MatchMode
    from transcribe.search.selectors.counts import build_count_table
    from transcribe.search.selectors.scope import SearchScope
    from transcribe.search.services.indexing import index_stale_recordings
    from transcribe.search.services.searching import open_search

    collections = Collection.objects.all()
    if collection_name:
        collections = collections.filter(pk=require_collection(collection_name).pk)
    scope = SearchScope(
        collections,
        _find_recording_id(recording, collections) if recording else None,
        speaker,
        _parse_date_option(since, "--since").first_day if since else None,
        _parse_date_option(until, "--until").last_day if until else None,
        manual,
    )
    if field_options:
        scope = replace(scope, recording_filter=_parse_field_options(field_options, collections))
    if source:
        from transcribe.cli.text_search import search_source

        records = search_source(source, query, scope, MatchMode(match), limit)
        if as_json:
            _print_json_array(record for record, _row in records)
        else:
            _print_tsv_rows(row for _record, row in records)
        return
    index_stale_recordings()
    with open_search(query, scope, MatchMode(match)) as search:
        hits = islice(search.iter_hits(), limit)
        if output:
            from transcribe.search.exports import export_hit_clips, export_hits_csv

            export_hits = export_hits_csv if output.suffix.lower() == ".csv" else export_hit_clips
            with click.open_file(output, "wb", atomic=True) as file:
                file.writelines(export_hits(hits, settings.PUBLIC_URL))
        elif show_counts:
            header, *rows = build_count_table(search.hit_counts, scope)
            if as_json:
                _print_json_array(dict(zip(header, row, strict=True)) for row in rows)
            else:
                _print_tsv_rows([header, *rows])
        elif as_json:
            _print_json_array(hit.to_dict() for hit in hits)
        else:
            _print_tsv_rows(
                (
                    hit.recording.title,
                    format_timestamp(hit.start),
                    hit.speaker_name,
                    *hit.concordance_line,
                )
                for hit in hits
            )


def _select_source(flags: dict[str, bool], option_values: dict[str, object]) -> str:
    """Return the name of the flag that is set, or "" for speech. Reject an option that it lacks."""
    source, *others = [name for name, is_set in flags.items() if is_set] or [""]
    if others:
        raise click.UsageError(f"Give only one of --{source} and --{others[0]}.")
    if names := [name for name in UNSUPPORTED_OPTIONS.get(source, ()) if option_values[name]]:
        raise click.UsageError(f"--{source} takes none of {', '.join(names)}.")
    return source


def _parse_date_option(text: str, option_name: str) -> PartialDate:
    from transcribe.catalog.date_parsing import parse_date
    from transcribe.core.exceptions import ServiceError

    try:
        return parse_date(text)
    except ServiceError as error:
        raise click.BadParameter(str(error), param_hint=option_name) from error


def _parse_field_options(options: Sequence[str], collections: QuerySet[Collection]) -> Q:
    from transcribe.catalog.models import Field
    from transcribe.search.text.field_filters import build_field_filter

    filters = [
        (name.strip(), value) for name, _, value in (text.partition("=") for text in options)
    ]
    if not all(name and value for name, value in filters):
        raise click.BadParameter("Write it as NAME=WORDS.", param_hint="--field")
    return build_field_filter(filters, Field.objects.filter(collection__in=collections))


def _find_recording_id(title: str, collections: QuerySet[Collection]) -> int:
    """Return the id of the only recording with this title or, failing that, with this id."""
    from transcribe.corpus.models.recording import Recording

    rows = Recording.objects.filter(collection__in=collections).values_list("pk", "title")
    matching_ids = [pk for pk, row_title in rows if row_title == title] or [
        pk for pk, _row_title in rows if str(pk) == title
    ]
    if len(matching_ids) > 1:
        id_list = ", ".join(map(str, matching_ids))
        raise click.UsageError(f"Several recordings are called “{title}”. Give one of {id_list}.")
    if not matching_ids:
        raise click.UsageError(f"There is no recording “{title}”.")
    return matching_ids[0]


def _print_tsv_rows(rows: Iterable[Iterable[object]]) -> None:
    sys.stdout.writelines(
        "\t".join(" ".join(str(cell or "").split()) for cell in row) + "\n" for row in rows
    )


def _print_json_array(records: Iterable[object]) -> None:
    """Print `records` as they are produced, because there may be a million."""
    click.echo("[", nl=False)
    for index, record in enumerate(records):
        separator = "," if index else ""
        click.echo(f"{separator}\n{json.dumps(record, ensure_ascii=False)}", nl=False)
    click.echo("\n]")
