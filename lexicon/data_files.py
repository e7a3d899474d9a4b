"""Readers for the package's data files."""

from pathlib import Path

DATA_DIRECTORY = Path(__file__).with_name("data")


def read_data_lines(filename: str) -> list[str]:
    """Return the lines of a data file, without empty lines and comments."""
    text = (DATA_DIRECTORY / filename).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def read_data_rows(filename: str) -> list[list[str]]:
    """Return the `|`-separated cells of each line of a data file."""
    return [[cell.strip() for cell in line.split("|")] for line in read_data_lines(filename)]
