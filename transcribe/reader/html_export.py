"""The reading page as one file, which needs nothing but the audio file beside it."""

from urllib.parse import quote

from django.conf import settings
from django.template.loader import render_to_string

from transcribe.corpus.models.recording import Recording
from transcribe.reader.presentation import build_document_context
from transcribe.reader.selectors import load_reading_document

BUNDLE_DIRECTORY = settings.PACKAGE_DIRECTORY / "static" / "built"


def render_html(recording: Recording, audio_filename: str) -> bytes:
    """Return the page in the active language. With an empty `audio_filename` it is silent."""
    context = build_document_context(load_reading_document(recording)) | {
        "audio_url": quote(audio_filename),
        "audio_filename": audio_filename,
        "stylesheet": _read_bundle("site.css") + _read_bundle("reader.css"),
        "script": _read_bundle("reader.js"),
    }
    return render_to_string("reader/standalone.html", context).encode()


def _read_bundle(filename: str) -> str:
    return (BUNDLE_DIRECTORY / filename).read_text(encoding="utf-8")
