"""The targets of the upload forms."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from transcribe.accounts.models import Role
from transcribe.core.exceptions import translate_message
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors
from transcribe.corpus.permissions import get_authorized_collection, get_authorized_recording
from transcribe.imports.results import UploadResult
from transcribe.imports.uploads import submit_uploaded_files, submit_uploaded_transcript


@require_POST
@redirect_if_login_required
def upload_files(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    with flash_service_errors(request):
        for filename, result in submit_uploaded_files(request, collection):
            _flash_result(request, result, f"{filename}: ")
    return redirect(collection)


@require_POST
@redirect_if_login_required
def import_transcript(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.ADMIN)
    with flash_service_errors(request):
        _flash_result(request, submit_uploaded_transcript(request, recording))
    return redirect("recording_export", pk)


def _flash_result(request: HttpRequest, result: UploadResult, prefix: str = "") -> None:
    """Show `result` on the next page only, so that its first lines cannot outlive a restriction."""
    if result.detail:
        level = messages.ERROR if result.outcome == "failed" else messages.INFO
        messages.add_message(request, level, prefix + translate_message(result.detail))
    if result.report and result.report.preview_lines:
        lines = " / ".join(result.report.preview_lines)
        messages.info(request, prefix + _("First lines: %(lines)s") % {"lines": lines})
