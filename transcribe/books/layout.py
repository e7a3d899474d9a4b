"""Divides a book's text into pages."""

from collections.abc import Iterator

import regex

# In characters.
PAGE_LENGTH = 6000
# Backwards, in order of preference: the end of a sentence, a space, and any grapheme boundary.
BREAK_PATTERNS = tuple(
    map(regex.compile, (r"(?r)[.!?]\s|[。！？]", r"(?r)\s", r"(?r)\P{M}(?=\P{M})"))
)


def iter_pages(text: str) -> Iterator[list[str]]:
    """Yield the paragraphs of each page. Only a paragraph that is longer than a page is split."""
    page: list[str] = []
    length = 0
    for line in text.split("\n"):
        for paragraph in _split_paragraph(line):
            if page and length + len(paragraph) > PAGE_LENGTH:
                yield page
                page, length = [], 0
            page.append(paragraph)
            length += len(paragraph)
    if page:
        yield page


def _split_paragraph(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > PAGE_LENGTH:
        limit = start + PAGE_LENGTH
        breaks = (
            pattern.search(text, limit - PAGE_LENGTH // 2, limit) for pattern in BREAK_PATTERNS
        )
        end = next((match.end() for match in breaks if match), limit)
        yield text[start:end].strip()
        start = end
    if remainder := text[start:].strip():
        yield remainder
