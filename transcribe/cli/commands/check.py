from collections import Counter
from pathlib import Path

import click

from transcribe.cli.options import (
    INPUT_FILE,
    LanguageOptions,
    add_language_options,
    add_output_option,
)
from transcribe.cli.progress import ProgressBar
from transcribe.cli.startup import open_database


@click.command("check")
@click.argument("cases", type=INPUT_FILE)
@click.option(
    "--collection", "collection_name", metavar="NAME", help="Use its aligner and dictionary."
)
@add_language_options
@click.option(
    "--engine",
    "engine_name",
    type=click.Choice(["doslova", "mfa"]),
    default="doslova",
    help="mfa: the verdict of the collection's MFA model, by beam pruning.",
)
@add_output_option("The table again, with verdict, score and reason.")
def check_cases(
    cases: Path,
    collection_name: str | None,
    language_options: LanguageOptions | None,
    engine_name: str,
    output: Path,
) -> None:
    """Judge texts against stretches of audio, as edits are judged. Nothing is changed.

    CASES is a tab-separated table with the columns audio (a path from the table's folder), start,
    end (seconds) and text. A higher score is worse. With --language, the aligner first trains
    on the audio, but never on the texts.
    """
    open_database()
    from transcribe.cli.case_verification import ERROR_VERDICT, verify_cases
    from transcribe.cli.check_table import read_check_table
    from transcribe.cli.engines import DoslovaEngine, select_doslova_engine, select_mfa_engine
    from transcribe.cli.self_training import prepare_language_engine

    bar = ProgressBar()
    table = read_check_table(cases)
    engine = (
        select_mfa_engine(collection_name, language_options)
        if engine_name == "mfa"
        else select_doslova_engine(collection_name, language_options, bar)
    )
    if language_options and isinstance(engine, DoslovaEngine):
        engine = prepare_language_engine(engine, table, cases.parent, bar)
    results = verify_cases(table, cases.parent, engine, bar.start_step("Checking"))
    table.write_results(output, list(results))

    for (line_number, _cells), result in zip(table.rows, results, strict=True):
        if result.verdict == ERROR_VERDICT:
            bar.print_line(f"{cases}, line {line_number}: {result.reason}", err=True)
    verdict_counts = Counter(result.verdict for result in results)
    summary = ", ".join(
        f"{verdict_counts[verdict]} {verdict}" for verdict in ("accepted", "flagged", "rejected")
    )
    bar.print_line(f"{output}: {summary}.", err=True)
    if verdict_counts[ERROR_VERDICT]:
        raise SystemExit(1)
