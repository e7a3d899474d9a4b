"""The texts that describe a recording on its reading page, in the API and in exports."""

from django.utils.html import format_html
from django.utils.translation import gettext as _

from transcribe.catalog.dates import format_recording_date
from transcribe.catalog.dublin_core import Element
from transcribe.core.template_filters import format_percent
from transcribe.reader.blocks import Authorship
from transcribe.reader.selectors import ReadingDocument

EMBED_HEIGHT_PIXELS = 640


def build_reference(document: ReadingDocument) -> str:
    """Return the bibliographic reference, without a URL or a final period."""
    recording = document.recording
    parts = [
        "; ".join(document.get_element_texts(Element.CREATOR)),
        recording.title,
        format_recording_date(recording),
        ", ".join([recording.collection.name, *document.get_element_texts(Element.IDENTIFIER)]),
        ", ".join(document.get_element_texts(Element.PUBLISHER)),
        _("Transcript version %(number)d") % {"number": recording.revision},
    ]
    return ". ".join(part.removesuffix(".") for part in parts if part)


def describe_authorship(document: ReadingDocument) -> str:
    """Return a statement of how much of the text is automatic, or "" if there is no text."""
    if not document.word_count:
        return ""
    if document.authorship == Authorship.MANUAL:
        return _("People wrote or checked all of this transcript.")
    if document.authorship == Authorship.AUTOMATIC:
        return _("A computer wrote this transcript, and nobody has checked it. Expect mistakes.")
    fraction = min(max(document.automatic_count / document.word_count, 0.01), 0.99)
    return _(
        "A computer wrote %(percent)s of this transcript, and nobody has checked that part. "
        "Expect mistakes in it."
    ) % {"percent": format_percent(fraction)}


def build_embed_code(embed_url: str, title: str) -> str:
    """Return the HTML of the frame as plain text, which a template escapes again."""
    markup = format_html(
        '<iframe src="{}" title="{}" width="100%" height="{}" style="border:0" '
        'allow="clipboard-write" loading="lazy"></iframe>',
        embed_url,
        title,
        EMBED_HEIGHT_PIXELS,
    )
    # `str()` would return the same SafeString.
    return markup + ""


def build_document_context(document: ReadingDocument) -> dict[str, object]:
    """Return the context that reader/document.html always needs."""
    recording = document.recording
    return {
        "document": document,
        "recording": recording,
        "creators": document.get_element_texts(Element.CREATOR),
        "formatted_date": format_recording_date(recording),
        "reference": build_reference(document),
        "authorship_statement": describe_authorship(document),
        "language": recording.collection.language,
    }
