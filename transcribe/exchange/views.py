"""The export pages of a collection and of a recording."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.core.exceptions import translate_message
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors
from transcribe.corpus.download_permissions import require_bulk_downloads
from transcribe.corpus.permissions import get_authorized_collection, get_authorized_recording
from transcribe.corpus.selectors.roles import get_effective_role
from transcribe.exchange.exports import RECORDING_FORMATS
from transcribe.exchange.responses import build_collection_download, build_recording_download
from transcribe.jobs.import_reports import find_import_report
from transcribe.jobs.models import Job

# In display order.
FORMAT_DESCRIPTIONS = {
    "html": _("A page that plays its audio in any browser, without this site."),
    "docx": _("To read or print, with speakers and times."),
    "txt": _("Only the words and their speakers."),
    "vtt": _("Subtitles for the web."),
    "srt": _("Subtitles for video players."),
    "eaf": _("Segments, words and phones for each speaker, and imported tiers."),
    "textgrid": _("Segments, words and phones for each speaker, and imported tiers."),
    "trs": _("Turns and overlaps."),
    "stm": _("A line for each segment, as a reference for scoring."),
    "ctm": _("A line for each word, with its time and confidence."),
    "subjs": _("Words with their phones, marked manual or automatic."),
    "ohms": _("For the OHMS viewer and Aviary, with chapters as the index."),
    "json": _("Everything that Doslova knows about each word."),
}
FORMAT_ROWS = [
    (RECORDING_FORMATS[key], description) for key, description in FORMAT_DESCRIPTIONS.items()
]


@require_safe
@redirect_if_login_required
def show_collection_export(request: HttpRequest, slug: str) -> HttpResponseBase:
    """Show the available formats, or download the one that the parameter `as` names."""
    collection = get_authorized_collection(request, slug)
    require_bulk_downloads(request, collection)
    if "as" in request.GET:
        with flash_service_errors(request):
            return build_collection_download(request, collection)
        return redirect("export", slug)
    context = {
        "collection": collection,
        "formats": FORMAT_ROWS,
        "is_reviewer": get_effective_role(collection, get_current_user(request)) >= Role.REVIEWER,
    }
    return render(request, "exchange/collection_export.html", context)


@require_safe
@redirect_if_login_required
def show_recording_files(request: HttpRequest, pk: int) -> HttpResponseBase:
    """Show the formats and the import form, or download the format that `as` names."""
    recording = get_authorized_recording(request, pk)
    if "as" in request.GET:
        with flash_service_errors(request):
            return build_recording_download(request, recording)
        return redirect("recording_export", pk)
    role = get_effective_role(recording.collection, get_current_user(request))
    report = find_import_report(recording) if role >= Role.ADMIN else None
    job = report.job if report else None
    context = {
        "recording": recording,
        "formats": FORMAT_ROWS,
        "is_admin": role >= Role.ADMIN,
        "job": job,
        "import_messages": list(map(translate_message, report.messages)) if report else [],
        "is_import_unfinished": job and job.state in Job.UNFINISHED,
    }
    return render(request, "exchange/recording_files.html", context)
