"""Books: uploaded text that trains the language model, and that can be opened to readers."""

from pathlib import Path

from django.db import transaction
from django.db.models import Sum

from timedtext.exceptions import FormatError
from timedtext.formats.docx import list_docx_paragraphs
from timedtext.formats.plain import build_lines
from timedtext.formats.registry import read_transcript
from timedtext.io.text import read_bytes, read_text
from timedtext.records import Transcript
from timedtext.segmentation.turns import build_paragraphs
from timedtext.tokenizer import join_occurrences
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.model_registry.models import Book, BookFullText

MAX_TOTAL_WORD_COUNT = 5_000_000


def add_book(collection: Collection, path: Path, name: str) -> Book:
    """Store the text of the file at `path`, or return the existing book with the same text."""
    try:
        transcript = read_transcript(path)
        paragraphs = (" ".join(text.split()) for text in _read_paragraphs(path, transcript))
        full_text = "\n".join(filter(None, paragraphs)).replace("\0", "")
    except FormatError as error:
        raise ServiceError("%(name)s: %(cause)s", name=name, cause=error) from error
    segments = [segment for segment in transcript.segments if segment.words]
    word_count = sum(len(segment.words) for segment in segments)
    if not word_count:
        raise ServiceError("%(name)s has no text.", name=name)
    text = "\n".join(segment.text for segment in segments)
    if duplicate := collection.books.filter(words=word_count, text=text).first():
        BookFullText.objects.get_or_create(book=duplicate, defaults={"text": full_text})
        return duplicate
    stored_word_count = collection.books.aggregate(total=Sum("words"))["total"] or 0
    if stored_word_count + word_count > MAX_TOTAL_WORD_COUNT:
        raise ServiceError(
            "A collection's books may have %(millions)d million words in all.",
            millions=MAX_TOTAL_WORD_COUNT // 10**6,
        )
    with transaction.atomic():
        book = collection.books.create(name=name[:300], text=text, words=word_count)
        BookFullText.objects.create(book=book, text=full_text)
    return book


def _read_paragraphs(path: Path, transcript: Transcript) -> list[str]:
    """Return the paragraphs of the file at `path`, which was read as `transcript`."""
    if path.suffix.lower() == ".docx":
        return list_docx_paragraphs(read_bytes(path))
    if path.suffix.lower() != ".txt":
        return [turn.text for turn in build_paragraphs(transcript)]
    blocks: list[list[str]] = []
    for line in build_lines(read_text(path)):
        if line.starts_block:
            blocks.append([])
        blocks[-1].append(line.text)
    return list(map(join_occurrences, blocks))
