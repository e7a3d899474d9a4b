"""Chapters as a WebVTT file and as a sheet."""

import html
from collections.abc import Iterable, Iterator

from timedtext.timestamps import format_timestamp
from transcribe.chapters.selectors import list_chapters
from transcribe.corpus.models.recording import Recording

SHEET_COLUMNS = ("filename", "recording", "start", "end", "title", "synopsis")


def render_chapters_vtt(recording: Recording) -> str:
    """Return a WebVTT chapters track, in which a cue's text is the title."""
    cues = (
        f"{format_timestamp(chapter.start)} --> {format_timestamp(chapter.end)}\n"
        f"{html.escape(chapter.title, quote=False)}\n"
        for chapter in list_chapters(recording)
    )
    return "\n".join(["WEBVTT\n", *cues])


def iter_chapter_rows(recordings: Iterable[Recording]) -> Iterator[tuple[str | float, ...]]:
    """Yield a header, and a row for each chapter. Times are in seconds."""
    yield SHEET_COLUMNS
    for recording in recordings:
        for chapter in list_chapters(recording):
            start, end = chapter.start, round(chapter.end, 3)
            yield recording.filename, recording.title, start, end, chapter.title, chapter.synopsis
