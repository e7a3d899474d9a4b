"""Rich Text Format documents. They are only read."""

import re
from itertools import accumulate

from striprtf.striprtf import rtf_to_text

from timedtext.exceptions import FormatError
from timedtext.io.xml import MAX_DEPTH
from timedtext.records import Omission, Transcript
from timedtext.segmentation.documents import NOTES_REASON, Document, parse_document

MAX_MEGABYTES = 20
BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
DEPTH_CHANGE_BY_BRACE = {"{": 1, "}": -1}
# striprtf ends a table cell with "|" and a line like a paragraph, so both are replaced beforehand.
BREAK = re.compile(r"\\\\|\\(cell|line)(?![a-zA-Z]) ?")
CELL_END, LINE_END = "\x1f", "\x0b"
CHARACTER_BY_BREAK = {"cell": CELL_END, "line": LINE_END}
NOTE_GROUP = re.compile(r"\\(?:footnote|annotation)(?![a-zA-Z])")


def parse_rtf(source: str) -> Transcript:
    _validate_source(source)
    source = BREAK.sub(lambda match: CHARACTER_BY_BREAK.get(match[1], match[0]), source)
    try:
        text = rtf_to_text(source)
    except (LookupError, ValueError) as error:
        raise FormatError("The RTF is broken: %(cause)s.", cause=error) from error
    # RTF writes a character outside the Basic Multilingual Plane as two surrogates.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")
    document = Document()
    for paragraph in text.split("\n"):
        if CELL_END in paragraph:
            document.add_table_row(paragraph.split(CELL_END))
        else:
            document.add_paragraph(paragraph.replace(LINE_END, "\n"))
    return parse_document(document, [Omission(NOTES_REASON)] if NOTE_GROUP.search(source) else [])


def _validate_source(source: str) -> None:
    if not source.lstrip().startswith("{\\rtf"):
        raise FormatError("This is no RTF file: it does not start with “{\\rtf”.")
    if len(source) > MAX_MEGABYTES * 10**6:
        raise FormatError("The file is larger than %(limit)s MB.", limit=MAX_MEGABYTES)
    changes = (DEPTH_CHANGE_BY_BRACE.get(match[0], 0) for match in BRACE.finditer(source))
    if max(accumulate(changes)) > MAX_DEPTH:
        raise FormatError("The RTF is nested more than %(limit)s deep.", limit=MAX_DEPTH)
