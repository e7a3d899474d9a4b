"""The editor's page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import redirect_with_query
from transcribe.corpus.permissions import (
    get_authorized_recording,
    get_edit_denial_reason,
    get_request_access,
)
from transcribe.library.editor_data import build_editor_data


@require_safe
@never_cache
@ensure_csrf_cookie
@redirect_if_login_required
def show_editor(request: HttpRequest, pk: int) -> HttpResponse:
    """Show the editor. A non-member who cannot edit gets the reading page, unless `view=editor`."""
    recording = get_authorized_recording(request, pk)
    access = get_request_access(request, recording.collection)
    is_reader = not access.is_member and get_edit_denial_reason(recording, access.role)
    if is_reader and request.GET.get("view") != "editor":
        return redirect_with_query(request, "reader", pk)
    guide = recording.collection.guide
    context = {
        "recording": recording,
        "guide_text": guide.text if guide else "",
        "recording_data": build_editor_data(request, recording),
    }
    return render(request, "editor/page.html", context)
