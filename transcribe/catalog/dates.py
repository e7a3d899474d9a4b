"""Dates that are known to the day, the month or only the year."""

import calendar
from datetime import date
from typing import NamedTuple

from django.db.models import Q
from django.utils.formats import date_format

from transcribe.corpus.models.recording import Recording

Precision = Recording.DatePrecision
ISO_LENGTHS = {Precision.YEAR: 4, Precision.MONTH: 7, Precision.DAY: 10}
DISPLAY_FORMATS = {
    Precision.YEAR: "Y",
    Precision.MONTH: "YEAR_MONTH_FORMAT",
    Precision.DAY: "DATE_FORMAT",
}


class PartialDate(NamedTuple):
    first_day: date
    precision: Precision

    @classmethod
    def from_day(cls, day: date, precision: Precision) -> PartialDate:
        """Return the year, month or day that contains `day`."""
        month = 1 if precision == Precision.YEAR else day.month
        return cls(date(day.year, month, day.day if precision == Precision.DAY else 1), precision)

    @property
    def last_day(self) -> date:
        if self.precision == Precision.DAY:
            return self.first_day
        year = self.first_day.year
        month = 12 if self.precision == Precision.YEAR else self.first_day.month
        return date(year, month, calendar.monthrange(year, month)[1])

    def reduce_precision(self, precision: Precision) -> PartialDate:
        """Return the date at `precision`, unless its own is lower."""
        lower = min(precision, self.precision, key=ISO_LENGTHS.__getitem__)
        return self.from_day(self.first_day, lower)

    def __str__(self) -> str:
        """Return ISO 8601: 1984, 1984-03 or 1984-03-01."""
        return self.first_day.isoformat()[: ISO_LENGTHS[self.precision]]


def get_recording_date(recording: Recording) -> PartialDate | None:
    if recording.date is None:
        return None
    return PartialDate(recording.date, Precision(recording.date_precision))


def set_recording_date(recording: Recording, value: PartialDate | None) -> None:
    """Set `date` and `date_precision` without saving them."""
    recording.date, recording.date_precision = value or (None, Precision.DAY)


def format_iso_date(recording: Recording) -> str:
    """Return the date of `recording` in ISO 8601 at its precision, or ""."""
    return str(get_recording_date(recording) or "")


def format_recording_date(recording: Recording) -> str:
    """Return the date of `recording` in the active language at its precision, or ""."""
    value = get_recording_date(recording)
    return date_format(value.first_day, DISPLAY_FORMATS[value.precision]) if value else ""


def build_date_filter(since: date | None, until: date | None) -> Q:
    """Match the recordings whose year, month or day overlaps the inclusive range."""
    condition = Q(date__lte=until) if until else Q()
    if since:
        has_later_end = Q()
        for precision in Precision:
            first_day = PartialDate.from_day(since, precision).first_day
            has_later_end |= Q(date_precision=precision, date__gte=first_day)
        condition &= has_later_end
    return condition
