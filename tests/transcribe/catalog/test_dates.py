import random
from datetime import date, timedelta

import pytest
from django.utils import translation

from transcribe.catalog.date_parsing import detect_day_first, parse_date, parse_date_cell
from transcribe.catalog.dates import (
    PartialDate,
    Precision,
    build_date_filter,
    format_recording_date,
    get_recording_date,
)
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models import Recording

EXPECTED_DATES = {
    "1984-03-01": [
        ["1984-03-01"],
        ["1.3.1984"],
        ["30742"],
        ["1 March 1984"],
        ["1. března 1984"],
        ["1984-03-01 14:30:00"],
        ["1/3/1984", "25/3/1984"],
        ["3/1/1984", "3/25/1984"],
    ],
    "1984-03": [
        ["1984-03"],
        ["3/1984"],
        ["03.1984"],
        ["March 1984"],
        ["Mar-1984"],
        ["březen 1984"],
    ],
    "1984": [["1984"]],
}
INVALID_DATES = (
    *("1.3.84", "31.2.1984", "spring", "spring 1984", "Mar-84", "1980s", "c. 1984", "0000"),
    *("1984-85", "1984-1985", "1984/1985", "1984 or 1985", "1984, 1985", "1984-13", "15 1984"),
    *("1984?", "March-April 1984", "1984-03/1984-04", "1984-03-01/1984-03-05"),
)


def test_dates_are_parsed_at_their_precision():
    for expected, columns in EXPECTED_DATES.items():
        for cells in columns:
            assert str(parse_date_cell(cells[0], detect_day_first(cells))) == expected, cells


def test_invalid_dates_and_ranges_are_rejected():
    accepted = {}
    for text in INVALID_DATES:
        try:
            accepted[text] = str(parse_date(text))
        except ServiceError as error:
            assert "is not a date" in str(error)
    assert accepted == {}


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["March 1, 1984", "March 1984", "1984"]),
        ("cs", ["1. března 1984", "březen 1984", "1984"]),
    ],
)
def test_displayed_date_has_its_precision_and_parses_back(language, expected):
    for precision, text in zip(Precision, expected, strict=True):
        value = PartialDate.from_day(date(1984, 3, 1), precision)
        with translation.override(language):
            recording = Recording(date=value.first_day, date_precision=precision)
            assert format_recording_date(recording) == text
        assert parse_date(text) == value


def test_date_filter_selects_exactly_the_overlapping_periods(collection):
    rng = random.Random(0)

    def draw_day():
        return date(1983, 1, 1) + timedelta(rng.randrange(1100))

    values = [PartialDate.from_day(draw_day(), rng.choice(list(Precision))) for _ in range(60)]
    recordings = Recording.objects.bulk_create(
        Recording(collection=collection, checksum=index, date=day, date_precision=precision)
        for index, (day, precision) in enumerate(values)
    )
    for _ in range(30):
        since, until = sorted([draw_day(), draw_day()])
        assert set(Recording.objects.filter(build_date_filter(since, until))) == {
            recording
            for recording in recordings
            if recording.date <= until and since <= get_recording_date(recording).last_day
        }
