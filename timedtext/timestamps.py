"""Parsing and formatting of numbers and times in transcript files."""

from timedtext.exceptions import FormatError

# Far longer than any recording, and small enough to count in integer milliseconds.
MAX_SECONDS = 10**7
# Regular expressions for a timestamp and for the arrow between two. Word processors turn "-->"
# into a dash or an arrow character.
TIMESTAMP = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,9})?"
ARROW = r"(?:--?>|[–—]>|→)"


def parse_number(field: object) -> float:
    """Parse a finite number that has a decimal point or a decimal comma."""
    try:
        value = float(field.replace(",", ".") if isinstance(field, str) else field)  # type: ignore[arg-type]
    except TypeError, ValueError, OverflowError:
        value = float("nan")
    if not abs(value) <= MAX_SECONDS * 1000:
        raise FormatError("“%(value)s” stands where a number should.", value=str(field)[:30])
    return value


def parse_seconds(field: object) -> float:
    """Parse a time in seconds. A negative time is clamped to 0."""
    value = parse_number(field)
    if value > MAX_SECONDS:
        raise FormatError("“%(value)s” is too large for a time in seconds.", value=str(field)[:30])
    return value if value > 0 else 0.0


def parse_timestamp(text: str) -> float:
    """Return the seconds of a time such as `12.5`, `0:12,5` or `1:00:12.5`."""
    fields = reversed(text.split(":", 2))
    return round(sum(parse_seconds(field) * 60**power for power, field in enumerate(fields)), 6)


def to_milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def format_timestamp(seconds: float) -> str:
    """Format as `01:02:03.500`."""
    minutes, milliseconds = divmod(to_milliseconds(seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
