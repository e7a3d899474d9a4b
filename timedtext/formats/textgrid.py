"""Praat's TextGrid, in its long, short and chronological text forms."""

import re
from collections.abc import Iterator
from dataclasses import replace

from timedtext.exceptions import FormatError
from timedtext.io.text import split_lines
from timedtext.options import ReadOptions
from timedtext.records import Annotation, Tier, Transcript
from timedtext.tiers.layout import convert_transcript_to_tiers
from timedtext.tiers.reading import convert_tiers_to_transcript, reserve_unique_name
from timedtext.timestamps import parse_number, parse_seconds

# As in Praat, only strings and free-standing numbers are tokens. Labels, indexes in brackets and
# "!" comments are skipped. The last group matches an unclosed quotation mark.
TOKEN = re.compile(
    r'"([^"]*+(?:""[^"]*+)*+)"|(?<![^\s=])([-+]?[.,]?\d[^\s"!]*+)|![^\n]*|\[[\d ]{0,12}\]|(")'
)
STRING_GROUP, NUMBER_GROUP = 1, 2
CHRONOLOGICAL_FILE_TYPE = "Praat chronological TextGrid text file"
INTERVAL_TIER, POINT_TIER = "IntervalTier", "TextTier"


class _TokenReader:
    def __init__(self, text: str) -> None:
        self._text = "\n".join(split_lines(text))
        self._tokens = (match for match in TOKEN.finditer(self._text) if match.lastindex)
        self.next_token = next(self._tokens, None)

    def _consume_token(self, group: int, expected: str) -> str:
        token = self.next_token
        if token is None:
            raise FormatError("The TextGrid is cut short.")
        if token[group] is None:
            raise self.build_error(f"{expected} should come next, not {token[0]:.30}")
        self.next_token = next(self._tokens, None)
        return token[group]

    def build_error(self, description: str) -> FormatError:
        offset = self.next_token.start() if self.next_token else None
        return FormatError(
            "Line %(line_number)s: %(cause)s.",
            line_number=self._text.count("\n", 0, offset) + 1,
            cause=" ".join(description.split()),
        )

    def peek_string(self) -> str | None:
        return self.next_token[STRING_GROUP] if self.next_token else None

    def read_string(self) -> str:
        return self._consume_token(STRING_GROUP, "a text in quotation marks").replace('""', '"')

    def read_seconds(self) -> float:
        return parse_seconds(self._consume_token(NUMBER_GROUP, "a time"))

    def read_count(self) -> int:
        return int(parse_number(self._consume_token(NUMBER_GROUP, "a count")))

    def read_annotation(self, is_point: bool) -> Annotation:
        start = self.read_seconds()
        end = start if is_point else self.read_seconds()
        if end < start:
            raise self.build_error("the interval ends before it starts")
        return Annotation(start, end, " ".join(self.read_string().split()))

    def read_tier_header(self, used_names: set[str]) -> Tier:
        if self.peek_string() not in (INTERVAL_TIER, POINT_TIER):
            raise self.build_error("a tier should start here, going by the counts above it")
        is_point_tier = self.read_string() == POINT_TIER
        name = " ".join(self.read_string().split())
        _start, _end = self.read_seconds(), self.read_seconds()
        return Tier(reserve_unique_name(name, used_names), points=is_point_tier)


def parse_textgrid(text: str, options: ReadOptions) -> Transcript:
    reader = _TokenReader(text)
    file_type = reader.read_string() if reader.peek_string() else ""
    is_chronological = file_type == CHRONOLOGICAL_FILE_TYPE
    if not is_chronological and not (
        file_type.startswith("ooTextFile") and "TextGrid" in reader.read_string()
    ):
        raise FormatError("This is no TextGrid as Praat's “Save as text file” writes it.")
    _start, duration = reader.read_seconds(), reader.read_seconds()
    tier_count = reader.read_count() if reader.next_token else 0
    used_names: set[str] = set()
    parsed_tiers: list[tuple[Tier, list[Annotation]]] = []
    for _ in range(tier_count):
        tier = reader.read_tier_header(used_names)
        annotation_count = 0 if is_chronological else reader.read_count()
        annotations = [reader.read_annotation(tier.points) for _ in range(annotation_count)]
        parsed_tiers.append((tier, annotations))
    while reader.next_token:
        if not is_chronological or not 0 < (tier_number := reader.read_count()) <= tier_count:
            raise reader.build_error("there is more here than the counts above it say")
        tier, annotations = parsed_tiers[tier_number - 1]
        annotations.append(reader.read_annotation(tier.points))
    tiers = [_set_annotations(tier, annotations) for tier, annotations in parsed_tiers]
    return replace(convert_tiers_to_transcript(tiers, options), duration=duration)


def _set_annotations(tier: Tier, annotations: list[Annotation]) -> Tier:
    """Return `tier` with the non-empty `annotations`, sorted by time."""
    labeled = (annotation for annotation in annotations if annotation.text)
    return replace(tier, annotations=tuple(sorted(labeled, key=lambda item: item.start)))


def render_textgrid(transcript: Transcript) -> str:
    tiers = convert_transcript_to_tiers(transcript)
    tier_ends = (tier.annotations[-1].end for tier in tiers if tier.annotations)
    end = max([round(transcript.end, 3), 0.001, *tier_ends])
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += ["xmin = 0", f"xmax = {end}", "tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        lines.append(f"    item [{number}]:")
        lines += (f"        {line}" for line in _render_tier(tier, end))
    return "\n".join(lines) + "\n"


def _render_tier(tier: Tier, end: float) -> Iterator[str]:
    yield f'class = "{POINT_TIER if tier.points else INTERVAL_TIER}"'
    yield from (f"name = {_quote_string(tier.name)}", "xmin = 0", f"xmax = {end}")
    items = tier.annotations if tier.points else list(_fill_gaps(tier, end))
    item_label = "points" if tier.points else "intervals"
    yield f"{item_label}: size = {len(items)}"
    for number, item in enumerate(items, 1):
        yield f"{item_label} [{number}]:"
        if tier.points:
            yield from (f"    number = {item.start}", f"    mark = {_quote_string(item.text)}")
        else:
            yield from (f"    xmin = {item.start}", f"    xmax = {item.end}")
            yield f"    text = {_quote_string(item.text)}"


def _fill_gaps(tier: Tier, end: float) -> Iterator[Annotation]:
    """Yield the annotations and empty intervals between them, so that they cover 0 to `end`."""
    previous_end = 0.0
    for annotation in tier.annotations:
        if annotation.start > previous_end:
            yield Annotation(previous_end, annotation.start, "")
        yield annotation
        previous_end = annotation.end
    if end > previous_end:
        yield Annotation(previous_end, end, "")


def _quote_string(text: str) -> str:
    return '"' + " ".join(text.split()).replace('"', '""') + '"'
