"""The parts that the readers of word processor documents share: DOCX, ODT and RTF."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from timedtext.exceptions import FormatError, Message
from timedtext.records import Omission, Transcript
from timedtext.segmentation.headers import Line
from timedtext.segmentation.paratext import build_omissions
from timedtext.segmentation.turns import parse_lines

HEADER_CELLS = {"speaker", "name", "time", "start", "end", "text", "transcript", "content", ""}
NOTES_REASON = Message("Footnotes, comments and text boxes, not read as speech")


@dataclass(slots=True)
class Document:
    """The content that a reader has collected, in document order."""

    lines: list[Line] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    # Footnotes, endnotes, comments and text boxes.
    notes: list[str] = field(default_factory=list)

    def add_paragraph(self, text: str, starts_bold: bool = False) -> None:
        first_line, *other_lines = text.strip().split("\n")
        self.lines.append(Line(first_line, starts_bold))
        self.lines += (Line(line, starts_block=False) for line in other_lines)

    def add_table_row(self, raw_cells: Iterable[str]) -> None:
        """Add the row as one line with tabs, unless it is the table's header."""
        cells = [" ".join(cell.split()) for cell in raw_cells]
        if not {cell.casefold() for cell in cells} <= HEADER_CELLS:
            self.lines.append(Line("\t".join(filter(None, cells)), has_label_formatting=True))


def parse_document(document: Document, omissions: Sequence[Omission] = ()) -> Transcript:
    lines = [replace(line, text=unicodedata.normalize("NFC", line.text)) for line in document.lines]
    transcript = parse_lines(lines)
    if not transcript.segments:
        raise FormatError("The document has no text.")
    return replace(
        transcript,
        omissions=(
            *build_omissions(Message("Headings, not read as speech"), document.headings),
            *transcript.omissions,
            *build_omissions(NOTES_REASON, document.notes),
            *omissions,
        ),
    )
