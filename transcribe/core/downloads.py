"""Streamed CSV and ZIP downloads, whose memory use does not depend on their size."""

import csv
import io
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from asgiref.sync import sync_to_async
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from pathvalidate import sanitize_filename

from timedtext.formats.registry import TRANSCRIPT_EXTENSIONS

# A relative path in an archive or directory, and the file's content as bytes or chunks.
ArchiveEntry = tuple[str, bytes | Iterable[bytes]]

CSV_CONTENT_TYPE = "text/csv; charset=utf-8"
ZIP_CONTENT_TYPE = "application/zip"
CHUNK_BYTES = 64 * 1024
FORMULA_PREFIXES = ("=", "+", "-", "@")
# Audio barely compresses, and deflating it would slow the download.
COMPRESSIBLE_SUFFIXES = (*TRANSCRIPT_EXTENSIONS, ".csv", ".dict", ".html", ".jsonl", ".xml")


def escape_formula(cell: str) -> str:
    """Prefix `cell` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_PREFIXES) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and escape_formula(cell[1:]) == cell else cell


def iter_csv_chunks(rows: Iterable[Iterable[object]], for_excel: bool = True) -> Iterator[bytes]:
    # Without the byte order mark, Excel does not read UTF-8.
    buffer = io.StringIO(newline="")
    buffer.write("\ufeff" if for_excel else "")
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow(escape_formula(cell) if isinstance(cell, str) else cell for cell in row)
        if buffer.tell() > CHUNK_BYTES:
            yield buffer.getvalue().encode()
            buffer.truncate(buffer.seek(0))
    yield buffer.getvalue().encode()


class _ChunkBuffer(io.RawIOBase):
    """An unseekable output file that holds written bytes until they are drained."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._chunks.append(bytes(data))
        return len(data)

    def drain_bytes(self) -> bytes:
        data, self._chunks = b"".join(self._chunks), []
        return data


def iter_content_chunks(content: bytes | Iterable[bytes]) -> Iterator[bytes]:
    return iter([content] if isinstance(content, bytes) else content)


def iter_zip_chunks(entries: Iterable[ArchiveEntry]) -> Iterator[bytes]:
    buffer = _ChunkBuffer()
    with ZipFile(buffer, "w") as archive:
        for name, content in entries:
            info = ZipInfo(name, time.localtime()[:6])
            info.compress_type = (
                ZIP_DEFLATED if name.lower().endswith(COMPRESSIBLE_SUFFIXES) else ZIP_STORED
            )
            # The size of chunked content is unknown, and may exceed the 2 GB limit without ZIP64.
            with archive.open(info, "w", force_zip64=not isinstance(content, bytes)) as file:
                for chunk in iter_content_chunks(content):
                    file.write(chunk)
                    if data := buffer.drain_bytes():
                        yield data
    yield buffer.drain_bytes()


def set_attachment_filename[Response: HttpResponseBase](
    response: Response, filename: str
) -> Response:
    name = sanitize_filename("".join(filter(str.isprintable, filename)), "_", "universal")
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    return response


def build_download_response(
    request: HttpRequest, chunks: Iterator[bytes], filename: str, content_type: str
) -> StreamingHttpResponse:
    """Return a streaming attachment.

    If `chunks` raises, the connection is aborted, so a truncated file never looks complete.

    The database connection is released after each chunk, so `chunks` must not yield inside a
    transaction or while it reads `QuerySet.iterator()`.
    """
    # Under ASGI, Django buffers a synchronous iterator completely before it sends anything.
    is_asgi = hasattr(request, "scope")
    response = StreamingHttpResponse(
        _iter_chunks_async(chunks) if is_asgi else chunks, content_type
    )
    return set_attachment_filename(response, filename)


def _get_next_chunk(chunks: Iterator[bytes]) -> bytes | None:
    try:
        return next(chunks, None)
    finally:
        # A slow client must not hold a pooled connection.
        close_old_connections()


async def _iter_chunks_async(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    while (chunk := await sync_to_async(_get_next_chunk)(chunks)) is not None:
        yield chunk
