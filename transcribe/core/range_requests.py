"""HTTP range requests, which browsers need in order to seek and which Django does not support."""

import asyncio
from collections.abc import AsyncIterator, Iterator

import regex
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

from transcribe.core.storage import file_storage

BINARY_CONTENT_TYPE = "application/octet-stream"
CACHE_CONTROL = "private, no-cache"
# HTTP allows a server to answer any other Range header with the whole file.
SINGLE_RANGE_PATTERN = regex.compile(r"bytes=(?=-?[0-9])([0-9]{0,18})-([0-9]{0,18})")


def serve_file(request: HttpRequest, storage_name: str, content_type: str) -> HttpResponseBase:
    """Stream a file from the file storage, or the byte range of it that `request` specifies."""
    size = file_storage.get_size(storage_name)
    start, stop = 0, size
    headers = {"Accept-Ranges": "bytes", "Cache-Control": CACHE_CONTROL}
    if range_match := SINGLE_RANGE_PATTERN.fullmatch(request.headers.get("Range", "")):
        first_byte, last_byte = range_match.groups()
        # "bytes=-500" means the last 500 bytes.
        start = int(first_byte) if first_byte else max(size - int(last_byte), 0)
        stop = min(int(last_byte) + 1, size) if first_byte and last_byte else size
        if start >= stop:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    headers["Content-Length"] = str(stop - start)
    return StreamingHttpResponse(
        _iter_in_thread(file_storage.iter_chunks(storage_name, start, stop)),
        content_type,
        status=206 if range_match else 200,
        headers=headers,
    )


async def _iter_in_thread(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    while chunk := await asyncio.to_thread(next, chunks, b""):
        yield chunk
