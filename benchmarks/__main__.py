"""`python -m benchmarks [NAME] [--row ROW] [--json]`"""

import json
from collections.abc import Callable, Iterator
from importlib import import_module

import click

from benchmarks.harness.measurement import Measurement

# The module that defines each benchmark's `run_benchmark`. It is imported only when it runs.
BENCHMARK_MODULES = {
    "pronunciation": "benchmarks.pronunciation",
    "aligner": "benchmarks.aligner.suite",
    "loop": "benchmarks.loop",
    "editor": "benchmarks.editor.suite",
    "search": "benchmarks.search.suite",
    "scoring": "benchmarks.scoring",
    "drafts": "benchmarks.drafts",
    "retraining": "benchmarks.retraining",
    "voting": "benchmarks.voting",
    "speakers": "benchmarks.speakers.suite",
    "suggestions": "benchmarks.suggestions",
    "speed": "benchmarks.speed.suite",
    "faults": "benchmarks.faults",
    "load": "benchmarks.load.suite",
    "scale": "benchmarks.scale.suite",
}


def format_measurement(measurement: Measurement) -> str:
    line = f"{measurement.name:<64} {measurement.value:>10.5g}"
    if measurement.target is not None:
        operator = "≤" if measurement.lower_is_better else "≥"
        status = "met" if measurement.meets_target else "MISSED"
        line += f"  {operator} {measurement.target:g}  {status}"
    return f"{line}  {measurement.note}".rstrip()


def select_runner(module_name: str, row_name: str | None) -> Callable[[], Iterator[Measurement]]:
    """Return the module's `run_benchmark`, or the function for `row_name` in its `ROWS`."""
    module = import_module(module_name)
    runners: dict[str | None, Callable[[], Iterator[Measurement]]] = {
        None: module.run_benchmark,
        **getattr(module, "ROWS", {}),
    }
    if row_name not in runners:
        row_names = ", ".join(filter(None, runners)) or "none"
        raise click.UsageError(f"{module_name} has no row “{row_name}”. Its rows: {row_names}.")
    return runners[row_name]


@click.command()
@click.argument("name", type=click.Choice(list(BENCHMARK_MODULES)), required=False)
@click.option("--row", "row_name", metavar="ROW", help="Run only this part of the benchmark.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def main(name: str | None, row_name: str | None, as_json: bool) -> None:
    """Run one benchmark, or all of them."""
    rows = []
    for module_name in [BENCHMARK_MODULES[name]] if name else BENCHMARK_MODULES.values():
        for measurement in select_runner(module_name, row_name)():
            click.echo(format_measurement(measurement), err=as_json)
            rows.append(
                {
                    "name": measurement.name,
                    "value": float(measurement.value),
                    "target": measurement.target,
                    "met": measurement.meets_target,
                }
            )
    if as_json:
        click.echo(json.dumps(rows, ensure_ascii=False, indent=1))


if __name__ == "__main__":
    main()
