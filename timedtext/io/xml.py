"""Size-limited parsing of XML and of the ZIP archives of Office documents."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, ParseError, tostring
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from timedtext.exceptions import FormatError

MAX_DEPTH = 100
MAX_ELEMENT_COUNT = 3_000_000
MAX_UNPACKED_MEGABYTES = 200
INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xml(source: str | bytes, root_tag: str, format_name: str) -> Element:
    """Return the root element, whose local name must be `root_tag`."""
    # A stray control character in an annotation should not make the whole file unreadable.
    source = replace_invalid_characters(source).lstrip() if isinstance(source, str) else source
    stream = io.StringIO(source) if isinstance(source, str) else io.BytesIO(source)
    depth = element_count = 0
    try:
        for event, element in iterparse(stream, ("start", "end")):
            if not element_count and get_local_name(element) != root_tag:
                raise FormatError(
                    "This is no %(format)s file: it is XML of another kind.", format=format_name
                )
            depth += 1 if event == "start" else -1
            element_count += event == "start"
            if depth > MAX_DEPTH:
                raise FormatError("The XML is nested more than %(limit)s deep.", limit=MAX_DEPTH)
            if element_count > MAX_ELEMENT_COUNT:
                raise FormatError(
                    "The XML has more than %(limit)s elements.", limit=f"{MAX_ELEMENT_COUNT:,}"
                )
    except DefusedXmlException as error:
        raise FormatError("The XML declares entities of its own, which are not read.") from error
    except FormatError:
        raise
    except (ParseError, LookupError, ValueError) as error:
        if element_count:
            raise FormatError("The XML is broken: %(cause)s.", cause=error) from error
        raise FormatError(
            "This is no %(format)s file, as it is no XML: %(cause)s.",
            format=format_name,
            cause=error,
        ) from error
    # The last event closes the root.
    root: Element = element
    return root


def get_local_name(element: Element) -> str:
    """Return the tag without its namespace."""
    return element.tag.rpartition("}")[2]


def replace_invalid_characters(text: str) -> str:
    return INVALID_XML_CHARACTER.sub(" ", text)


def serialize_xml(root: Element, doctype: str = "") -> str:
    body = replace_invalid_characters(tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}{body}\n'


@contextmanager
def open_office_archive(data: bytes, format_name: str) -> Iterator[ZipFile]:
    """Open a DOCX or XLSX file. ZIP errors inside the block become FormatError."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            # zipfile never returns more than a member's declared size, so the sum is a bound.
            if sum(member.file_size for member in members) > MAX_UNPACKED_MEGABYTES * 10**6:
                raise FormatError(
                    "The file unpacks to more than %(limit)s MB.", limit=MAX_UNPACKED_MEGABYTES
                )
            if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
                raise BadZipFile
            yield archive
    except (BadZipFile, KeyError, EOFError, RuntimeError, zlib.error) as error:
        raise FormatError(
            "This is no %(format)s file, or it is damaged or has a password.", format=format_name
        ) from error
