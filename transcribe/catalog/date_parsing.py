"""Parsing of dates as people type them, and as spreadsheets save them."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from functools import cache

import regex
from dateutil import parser
from django.conf import settings
from django.utils import translation
from django.utils.dates import MONTHS, MONTHS_ALT

from transcribe.catalog.dates import PartialDate, Precision
from transcribe.core.exceptions import ServiceError

NUMERIC_DATE_PATTERN = regex.compile(
    r"(?<first>\d{1,2}) ?(?<separator>[./-]) ?(?<second>\d{1,2}) ?[./-] ?\d+(?!\d).*"
)
# A spreadsheet stores a date as days since SERIAL_EPOCH, which a cell without a format shows.
SERIAL_DATE_PATTERN = regex.compile(r"[1-5][0-9]{4}")
SERIAL_EPOCH = date(1899, 12, 30)
FULL_YEAR_PATTERN = regex.compile(r"\d{4}")
YEAR_MONTH_PATTERNS = (
    regex.compile(r"(?<year>[0-9]{4})(?: ?[./-] ?(?<month>[0-9]{1,2}))?"),
    regex.compile(r"(?<month>[0-9]{1,2}) ?[./-] ?(?<year>[0-9]{4})"),
)
# By whether the year, the month and the day are stated.
PRECISIONS = {
    (True, True, True): Precision.DAY,
    (True, True, False): Precision.MONTH,
    (True, False, False): Precision.YEAR,
}
MONTH_COUNT = 12
MAX_DATE_LENGTH = 60


def detect_day_first(cells: Iterable[str]) -> bool | None:
    """Return whether the day precedes the month, as in 25/12/1984, or None if that is ambiguous."""
    matches = list(filter(None, map(NUMERIC_DATE_PATTERN.fullmatch, cells)))
    is_day_first = any(int(match["first"]) > MONTH_COUNT for match in matches)
    is_month_first = any(int(match["second"]) > MONTH_COUNT for match in matches)
    return None if is_day_first == is_month_first else is_day_first


def parse_date(cell: str, day_first: bool | None = None) -> PartialDate:
    """Parse a day, a month or a year. Raise ServiceError if `cell` is invalid or ambiguous.

    `day_first` is the result of `detect_day_first` for the cell's column.
    """
    match = NUMERIC_DATE_PATTERN.fullmatch(cell)
    if match and day_first is None:
        first, second = int(match["first"]), int(match["second"])
        # With dots, the day always comes first.
        if match["separator"] != "." and first != second and max(first, second) <= MONTH_COUNT:
            raise ServiceError(
                "“%(date)s” may start with the day or the month. Write it as 1984-12-25.",
                date=cell[:MAX_DATE_LENGTH],
            )
        day_first = True
    try:
        return _parse_year_month(cell) or _parse_text(cell, bool(match and day_first))
    except (ValueError, ArithmeticError) as error:
        raise ServiceError(
            "“%(date)s” is not a date. Write it as 1984-12-25, 1984-12 or 1984.",
            date=cell[:MAX_DATE_LENGTH],
        ) from error


def parse_date_cell(cell: str, day_first: bool | None) -> PartialDate:
    """Like `parse_date`, but also accept a spreadsheet's serial number."""
    if SERIAL_DATE_PATTERN.fullmatch(cell):
        return PartialDate(SERIAL_EPOCH + timedelta(int(cell)), Precision.DAY)
    return parse_date(cell, day_first)


def _parse_year_month(text: str) -> PartialDate | None:
    for pattern in YEAR_MONTH_PATTERNS:
        if match := pattern.fullmatch(text):
            first_day = date(int(match["year"]), int(match["month"] or 1), 1)
            return PartialDate(first_day, Precision.MONTH if match["month"] else Precision.YEAR)
    return None


def _parse_text(text: str, day_first: bool) -> PartialDate:
    """Raise ValueError unless `text` states a four-digit year, and a month if it states a day."""
    if len(text) > MAX_DATE_LENGTH or not FULL_YEAR_PATTERN.search(text):
        raise ValueError(text)
    # dateutil fills a missing part from `default`, so two defaults reveal which parts are stated.
    first, second = (
        parser.parse(text, _build_parser_info(), default=default, dayfirst=day_first, ignoretz=True)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    precision = PRECISIONS.get(
        (first.year == second.year, first.month == second.month, first.day == second.day)
    )
    if precision is None or (precision != Precision.DAY and first.time() != time.min):
        raise ValueError(text)
    return PartialDate.from_day(first.date(), precision)


@cache
def _build_parser_info() -> parser.parserinfo:
    """Return a vocabulary that has the month names of every language of the interface."""
    month_names = [list(names) for names in parser.parserinfo.MONTHS]
    for language_code, _name in settings.LANGUAGES:
        with translation.override(language_code):
            for number, names in enumerate(month_names, 1):
                names += [str(MONTHS[number]), str(MONTHS_ALT[number])]

    class ParserInfo(parser.parserinfo):
        MONTHS = [tuple(names) for names in month_names]  # type: ignore[misc]

    return ParserInfo()
