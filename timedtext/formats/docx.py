"""Word documents: reading of typed interviews, and writing of a printable transcript."""

import io
import re
import unicodedata
from collections.abc import Iterator
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from timedtext.io.xml import (
    get_local_name,
    open_office_archive,
    parse_xml,
    replace_invalid_characters,
)
from timedtext.records import Transcript
from timedtext.segmentation.documents import Document, parse_document
from timedtext.segmentation.labels import format_speaker_label
from timedtext.segmentation.turns import build_paragraphs
from timedtext.timestamps import format_timestamp

CHARACTER_BY_TAG = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Moved or deleted text, tab stops, drawings, and ruby readings.
IGNORED_TAGS = ("moveFrom", "del", "pPr", "drawing", "pict", "AlternateContent", "rt")
# Word stores these style names in English in every locale.
HEADING_STYLE = re.compile(r"(?:sub)?title|heading \d|toc \d", re.IGNORECASE)
NOTE_PARTS = ("footnotes", "endnotes", "comments")
SUBTITLE_METADATA_KEYS = ("date", "source", "rights")


def parse_docx(data: bytes) -> Transcript:
    with open_office_archive(data, "Word") as archive:
        root = _read_body(archive)
        heading_styles = set()
        if "word/styles.xml" in archive.namelist():
            for style in parse_xml(archive.read("word/styles.xml"), "styles", "Word"):
                if HEADING_STYLE.fullmatch(_get_attribute(style.find("{*}name"), "val")):
                    heading_styles.add(_get_attribute(style, "styleId"))
        document = Document()
        for name in NOTE_PARTS:
            if f"word/{name}.xml" in archive.namelist():
                notes = parse_xml(archive.read(f"word/{name}.xml"), name, "Word")
                document.notes += map(_extract_text, notes)
    # Word stores each text box twice: as a drawing, and as a picture for older versions.
    document.notes += dict.fromkeys(map(_extract_text, root.iterfind(".//{*}txbxContent")))
    _read_blocks(root, heading_styles, document)
    return parse_document(document)


def list_docx_paragraphs(data: bytes) -> list[str]:
    """Return the text of every paragraph, heading and table row of the body, in order."""
    with open_office_archive(data, "Word") as archive:
        return list(map(_extract_text, _iter_blocks(_read_body(archive))))


def _read_body(archive: ZipFile) -> Element:
    part_names = [
        name for name in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", name)
    ]
    return parse_xml(archive.read(part_names[0] if part_names else ""), "document", "Word")


def _iter_blocks(parent: Element) -> Iterator[Element]:
    """Yield the table rows under `parent`, and the paragraphs outside them."""
    for element in parent:
        if get_local_name(element) in ("tr", "p"):
            yield element
        else:
            yield from _iter_blocks(element)


def _get_attribute(element: Element | None, name: str) -> str:
    """Return the value of the attribute `name` in any namespace."""
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if key.endswith(f"}}{name}")), "")


def _extract_text(element: Element) -> str:
    tag = get_local_name(element)
    if tag == "t":
        return element.text or ""
    text = "" if tag in IGNORED_TAGS else "".join(map(_extract_text, element))
    return CHARACTER_BY_TAG.get(tag, text + " " if tag == "p" else text)


def _read_blocks(parent: Element, heading_styles: set[str], document: Document) -> None:
    """Add the paragraphs, headings and table rows under `parent` to `document`."""
    for element in _iter_blocks(parent):
        if get_local_name(element) == "tr":
            document.add_table_row(map(_extract_text, element.iterfind("{*}tc")))
        elif _get_attribute(element.find("{*}pPr/{*}pStyle"), "val") in heading_styles:
            document.headings.append(_extract_text(element))
        else:
            document.add_paragraph(_extract_text(element), _is_first_run_bold(element))


def _is_first_run_bold(paragraph: Element) -> bool:
    runs = (run for run in paragraph.iterfind(".//{*}r") if _extract_text(run).strip())
    bold = next((run.find("{*}rPr/{*}b") for run in runs), None)
    return bold is not None and _get_attribute(bold, "val") not in ("0", "false", "off")


def render_docx(transcript: Transcript, stem: str) -> bytes:
    import docx  # Slow to import, and only this function needs it.
    from docx.oxml import OxmlElement
    from docx.shared import Pt, RGBColor

    document = docx.Document()
    title = replace_invalid_characters(transcript.metadata.get("title") or stem)
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title[:255], "", ""
    document.add_heading(title, 0)
    if subtitle := " · ".join(filter(None, map(transcript.metadata.get, SUBTITLE_METADATA_KEYS))):
        document.add_paragraph(replace_invalid_characters(subtitle), "Subtitle")
    has_speakers = any(segment.speaker for segment in transcript.segments)
    # add_paragraph scans the whole body on each call; insert_paragraph_before does not.
    last_paragraph = document.add_paragraph()
    for turn in build_paragraphs(transcript):
        paragraph = last_paragraph.insert_paragraph_before()
        if has_speakers:
            label = replace_invalid_characters(format_speaker_label(turn.speaker))
            paragraph.add_run(f"{label} ").bold = True
        if turn.stamp:
            font = paragraph.add_run(f"[{format_timestamp(turn.stamp.start)[:-4]}] ").font
            font.size, font.color.rgb = Pt(9), RGBColor(0x59, 0x59, 0x59)
        run = paragraph.add_run(replace_invalid_characters(turn.text))
        if _is_right_to_left(turn.text):
            run.font.rtl = True
            paragraph.paragraph_format.element.get_or_add_pPr().append(OxmlElement("w:bidi"))
    document.save(file := io.BytesIO())
    return file.getvalue()


def _is_right_to_left(text: str) -> bool:
    """Return whether the first strongly directional character is right-to-left."""
    directions = map(unicodedata.bidirectional, text)
    return next((value for value in directions if value in ("L", "R", "AL")), "L") != "L"
