"""OHMS XML, version 5.4: the format of the Oral History Metadata Synchronizer."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent

from babel import Locale
from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from timedtext.clock import format_clock
from timedtext.io.xml import serialize_xml
from timedtext.timestamps import format_timestamp
from transcribe.catalog.dates import format_iso_date
from transcribe.corpus.models.recording import Recording
from transcribe.reader.blocks import Authorship, Gap, Heading, Paragraph
from transcribe.reader.presentation import describe_authorship
from transcribe.reader.selectors import ReadingDocument, load_reading_document

OHMS_NAMESPACE = "https://www.weareavp.com/nunncenter/ohms"
OHMS_VERSION = "5.4"
ROOT_ATTRIBUTES = {
    "xmlns": OHMS_NAMESPACE,
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:schemaLocation": f"{OHMS_NAMESPACE} {OHMS_NAMESPACE}/ohms.xsd",
}
SYNC_INTERVAL_SECONDS = 60
MAX_LINE_LENGTH = 80
PARTIAL_TRANSCRIPT_WORD_COUNT = 30
# The OHMS viewer inserts texts into its HTML unescaped, and a chapter's title into an attribute.
TO_INERT_TEXT = str.maketrans("<>", "‹›")
TO_INERT_ATTRIBUTE = str.maketrans('"', "”")


class Line(NamedTuple):
    # Of the line's first word, in seconds.
    start: float
    text: str


def render_ohms(recording: Recording, media_filename: str) -> bytes:
    document = load_reading_document(recording)
    lines = list(_iter_lines(document))
    get_texts = document.get_element_texts
    collection, iso_date = recording.collection, format_iso_date(recording)
    is_full_date = recording.date_precision == Recording.DatePrecision.DAY
    audio_url = settings.PUBLIC_URL + reverse("audio", args=[recording.pk])
    last_change = recording.changes.latest("revision")

    root = Element("ROOT", ROOT_ATTRIBUTES)
    record = SubElement(root, "record", id=str(recording.pk), dt=str(last_change.created.date()))
    _append_texts(record, {"version": OHMS_VERSION})
    SubElement(record, "date", value=iso_date if is_full_date else "", format="yyyy-mm-dd")
    # The schema fixes the order of all elements.
    _append_texts(
        record,
        {
            "date_nonpreferred_format": "" if is_full_date else iso_date,
            "title": recording.title,
            "accession": "; ".join(get_texts("identifier")),
            "duration": format_timestamp(recording.duration).partition(".")[0],
            "collection_name": collection.name,
            "repository": "; ".join(get_texts("publisher")),
            "subject": get_texts("subject"),
            "keyword": [*recording.tags, *get_texts("coverage")],
            "interviewee": get_texts("creator"),
            "interviewer": get_texts("contributor"),
            "format": get_texts("format"),
            "file_name": media_filename,
            "sync": _build_sync(lines, recording.duration),
            "translate": "0",
            "media_url": audio_url if settings.PUBLIC_URL else media_filename,
        },
    )
    _append_texts(SubElement(record, "mediafile"), {"host": "Other", "clip_format": "audio"})
    language = Locale("en").languages.get(collection.language, collection.language)
    _append_texts(record, {"language": language, "user_notes": describe_authorship(document)})
    _append_index(record, document)
    _append_texts(
        record,
        {
            "type": "; ".join(get_texts("type")),
            "description": "\n\n".join(get_texts("description")),
            "transcript": "".join(f"{line.text}\n" for line in lines),
            "rights": recording.rights or collection.rights,
            "fmt": "audio",
        },
    )
    indent(root)
    return serialize_xml(root).encode()


def _append_texts(parent: Element, texts_by_tag: Mapping[str, str | list[str]]) -> None:
    """Append an element for each string, and one for each item of a list."""
    for tag, texts in texts_by_tag.items():
        for text in [texts] if isinstance(texts, str) else texts:
            SubElement(parent, tag).text = text.translate(TO_INERT_TEXT)


def _append_index(record: Element, document: ReadingDocument) -> None:
    index = SubElement(record, "index")
    for block, next_block in zip(document.blocks, [*document.blocks[1:], None], strict=False):
        if isinstance(block, Heading):
            tokens = next_block.tokens if isinstance(next_block, Paragraph) else []
            texts = {
                "time": str(int(block.start)),
                "title": block.title.translate(TO_INERT_ATTRIBUTE),
                "partial_transcript": "".join(tokens[:PARTIAL_TRANSCRIPT_WORD_COUNT]),
                "synopsis": block.synopsis,
                "keywords": "",
                "subjects": "",
            }
            _append_texts(SubElement(index, "point"), texts)


def _iter_lines(document: ReadingDocument) -> Iterator[Line]:
    """Yield the lines of the transcript, with a blank line between paragraphs."""
    labels = {Authorship.AUTOMATIC: _("Automatic"), Authorship.MIXED: _("Partly automatic")}
    blocks = (block for block in document.blocks if not isinstance(block, Heading))
    for index, block in enumerate(blocks):
        if index:
            yield Line(block.start, "")
        if isinstance(block, Gap):
            label = _("Restricted passage") if block.is_restricted else _("Not transcribed")
            yield Line(
                block.start, f"[{label}, {format_clock(block.start)}–{format_clock(block.end)}]"
            )
            continue
        prefix = f"{' '.join(block.speaker.split())}: " if block.speaker else ""
        if document.authorship == Authorship.MIXED and block.authorship in labels:
            prefix += f"[{labels[block.authorship]}] "
        yield from _wrap_paragraph(block, prefix)


def _wrap_paragraph(paragraph: Paragraph, prefix: str) -> Iterator[Line]:
    """Wrap at MAX_LINE_LENGTH, and at each sync point, because viewers place those by line."""
    start, text = paragraph.start, prefix + paragraph.tokens[0]
    for row, token in zip(paragraph.rows[1:], paragraph.tokens[1:], strict=True):
        is_sync_point = row.start // SYNC_INTERVAL_SECONDS > start // SYNC_INTERVAL_SECONDS
        if is_sync_point or len(text) + len(token) > MAX_LINE_LENGTH:
            yield Line(start, text.rstrip())
            start, text = row.start, token.lstrip()
        else:
            text += token
    yield Line(start, text.rstrip())


def _build_sync(lines: list[Line], duration: float) -> str:
    """Return "1:|13(3)|…": the line and the word, from 1, at which each whole minute ends."""
    # A running maximum, because the paragraphs of overlapping speakers interleave in time.
    starts = list(accumulate((line.start for line in lines), max))
    points = []
    for seconds in range(SYNC_INTERVAL_SECONDS, int(duration), SYNC_INTERVAL_SECONDS):
        line_count = bisect_left(starts, seconds)
        word_count = len(lines[line_count - 1].text.split()) if line_count else 1
        points.append(f"|{max(line_count, 1)}({word_count})")
    return f"{SYNC_INTERVAL_SECONDS // 60}:{''.join(points)}"
