"""The reading page and its embedded version."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.csp import CSP
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csp import csp_override
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from transcribe.accounts.models import Role
from transcribe.core.login import redirect_if_login_required
from transcribe.corpus.models.collection import Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import (
    MAX_PRIMARY_KEY,
    get_authorized_recording,
    get_edit_denial_reason,
    get_request_access,
)
from transcribe.corpus.selectors.recordings import get_recording_by_id
from transcribe.reader.links import build_embed_url, build_reader_url
from transcribe.reader.presentation import build_document_context, build_embed_code
from transcribe.reader.selectors import is_recording_public, load_reading_document
from transcribe.video.models import VideoCopy

# The times in a link are rounded to centiseconds.
LINK_TOLERANCE_SECONDS = 0.01


class PassageForm(forms.Form):
    """The start of a linked passage, in seconds. An invalid value is ignored."""

    t = forms.FloatField(min_value=0)


@require_safe
@gzip_page
@never_cache
@redirect_if_login_required
def show_reader(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk)
    access = get_request_access(request, recording.collection)
    embed_url = build_embed_url(request, recording)
    context = _build_page_context(request, recording) | {
        "can_edit": not get_edit_denial_reason(recording, access.role),
        "can_edit_after_login": not request.user.is_authenticated
        and recording.collection.visibility == Visibility.ACCOUNTS
        and not recording.locked
        and recording.status == Recording.Status.IN_PROGRESS,
        "is_admin": access.role >= Role.ADMIN,
        "is_member": access.is_member,
        "is_public": is_recording_public(recording),
        "is_site_page": True,
        "embed_url": embed_url,
        "embed_code": embed_url and build_embed_code(embed_url, recording.title),
    }
    return render(request, "reader/page.html", context)


@require_safe
@gzip_page
@never_cache
@xframe_options_exempt
def show_embed(request: HttpRequest, pk: int) -> HttpResponse:
    """Show what the public may see. It never reads the session, so cookies make no difference."""
    recording = get_recording_by_id(pk) if pk <= MAX_PRIMARY_KEY else None
    if recording is None or not is_recording_public(recording):
        # The collection's origins would reveal that the recording exists. This page is inert.
        return _render_frame(request, ["*"], "reader/unavailable.html", {}, status=404)
    context = _build_page_context(request, recording) | {"is_embedded": True}
    frame_ancestors = [CSP.SELF, *recording.collection.embed_origins]
    return _render_frame(request, frame_ancestors, "reader/embed.html", context)


def _render_frame(
    request: HttpRequest,
    frame_ancestors: list[str],
    template_name: str,
    context: dict[str, object],
    status: int = 200,
) -> HttpResponse:
    policy: dict[str, Any] = {**settings.SECURE_CSP, "frame-ancestors": frame_ancestors}
    return csp_override(policy)(render)(request, template_name, context, status=status)


def _build_page_context(request: HttpRequest, recording: Recording) -> dict[str, object]:
    document = load_reading_document(recording)
    form = PassageForm(request.GET)
    form.is_valid()
    start = form.cleaned_data.get("t")
    later_paragraphs = (
        paragraph
        for paragraph in document.paragraphs
        if start is not None and start + LINK_TOLERANCE_SECONDS < paragraph.end
    )
    has_video = VideoCopy.objects.filter(recording=recording, state=VideoCopy.State.READY).exists()
    return build_document_context(document) | {
        "audio_url": recording.playback and reverse("audio", args=[recording.pk]),
        "reader_url": build_reader_url(request, recording),
        "has_video": has_video and not recording.withdrawn,
        "passage_start": start,
        "passage_paragraph": next(later_paragraphs, None),
    }
