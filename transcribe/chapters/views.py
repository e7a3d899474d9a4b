from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from transcribe.chapters.export import render_chapters_vtt
from transcribe.core.login import redirect_if_login_required
from transcribe.corpus.permissions import get_authorized_recording


@require_safe
@redirect_if_login_required
def export_chapters_vtt(request: HttpRequest, pk: int) -> HttpResponse:
    content = render_chapters_vtt(get_authorized_recording(request, pk))
    return HttpResponse(content, content_type="text/vtt; charset=utf-8")
