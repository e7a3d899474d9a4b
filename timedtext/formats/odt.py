"""OpenDocument text. It is only read."""

import io
from typing import TYPE_CHECKING

from timedtext.exceptions import FormatError
from timedtext.io.xml import open_office_archive, parse_xml
from timedtext.records import Transcript
from timedtext.segmentation.documents import Document, parse_document

if TYPE_CHECKING:
    from odfdo import Element

FORMAT_NAME = "OpenDocument"
MIME_TYPE = b"application/vnd.oasis.opendocument.text"
# "text:s" is a run of spaces. Its count is ignored.
TEXT_BY_TAG = {"text:tab": "\t", "text:line-break": "\n", "text:s": " "}
NOTE_TAGS = ("text:note", "office:annotation", "draw:frame")
# Deleted text, a note's number, a comment's author and date, and ruby readings.
IGNORED_TAGS = (
    "text:tracked-changes",
    "text:note-citation",
    "dc:creator",
    "dc:date",
    "meta:creator-initials",
    "text:ruby-text",
)
HEADING_TAGS = ("text:h", "text:table-of-content")
HEADING_STYLES = ("Title", "Subtitle")


def parse_odt(data: bytes) -> Transcript:
    import odfdo  # Slow to import, and only this function needs it.

    # odfdo enforces no limits, so the only part that it parses is validated first.
    with open_office_archive(data, FORMAT_NAME) as archive:
        if archive.read("mimetype").strip() != MIME_TYPE:
            raise FormatError("This OpenDocument file is not a text document.")
        parse_xml(archive.read("content.xml"), "document-content", FORMAT_NAME)
        try:
            content = odfdo.Document(io.BytesIO(data)).content
            reader = _BodyReader(content.get_elements("//office:automatic-styles/style:style"))
            reader.read_blocks(content.body)
        except (ValueError, TypeError, SyntaxError) as error:
            raise FormatError("The XML is broken: %(cause)s.", cause=error) from error
    return parse_document(reader.document)


class _BodyReader:
    def __init__(self, automatic_styles: list[Element]) -> None:
        self.document = Document()
        self._heading_styles: set[str | None] = set(HEADING_STYLES)
        self._bold_styles: set[str | None] = {"Strong_20_Emphasis"}
        for style in automatic_styles:
            name = style.get_attribute_string("style:name") or ""
            if style.get_attribute_string("style:parent-style-name") in HEADING_STYLES:
                self._heading_styles.add(name)
            if style.get_element("style:text-properties[@fo:font-weight='bold']") is not None:
                self._bold_styles.add(name)

    def read_blocks(self, parent: Element) -> None:
        for element in parent.children:
            style = element.get_attribute_string("text:style-name")
            if element.tag in HEADING_TAGS or style in self._heading_styles:
                self.document.headings.append(self._extract_text(element))
            elif element.tag == "text:p":
                self.document.add_paragraph(self._extract_text(element), self._starts_bold(element))
            elif element.tag == "table:table-row":
                self.document.add_table_row(map(self._extract_text, element.children))
            elif element.tag in NOTE_TAGS:
                self.document.notes.append(self._extract_text(element))
            elif element.tag not in IGNORED_TAGS:
                self.read_blocks(element)

    def _starts_bold(self, paragraph: Element) -> bool:
        first = paragraph if paragraph.text.strip() else next(iter(paragraph.children), paragraph)
        return first.get_attribute_string("text:style-name") in self._bold_styles

    def _extract_text(self, element: Element) -> str:
        """Return the text of `element`, and add the notes inside it to the document."""
        if element.tag in TEXT_BY_TAG or element.tag in IGNORED_TAGS:
            return TEXT_BY_TAG.get(element.tag, "")
        parts = [_collapse_line_breaks(element.text)]
        for child in element.children:
            (self.document.notes if child.tag in NOTE_TAGS else parts).append(
                self._extract_text(child)
            )
            parts.append(_collapse_line_breaks(child.tail or ""))
        return "".join(parts) + (" " if element.tag == "text:p" else "")


def _collapse_line_breaks(text: str) -> str:
    """In OpenDocument, a literal line break or tab is only whitespace."""
    return text.replace("\n", " ").replace("\t", " ")
