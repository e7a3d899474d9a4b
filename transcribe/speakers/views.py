"""The page of a recording's speakers."""

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.accounts.permissions import require_account
from transcribe.core.exceptions import translate_message
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors
from transcribe.corpus.permissions import get_authorized_recording, require_role
from transcribe.corpus.selectors.speakers import get_speaker_names
from transcribe.jobs.models import Job
from transcribe.speakers.forms import DetectionForm, RttmForm, SpeakerNameForm
from transcribe.speakers.permissions import can_name_speakers, can_see_suggested_names
from transcribe.speakers.selectors.jobs import get_latest_detection_job
from transcribe.speakers.selectors.summaries import summarize_speakers
from transcribe.speakers.services.naming import name_speaker
from transcribe.speakers.services.rttm import MAX_RTTM_BYTES, import_rttm
from transcribe.speakers.services.scheduling import enqueue_detection


@require_safe
@redirect_if_login_required
def show_speakers(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk)
    job = get_latest_detection_job(recording)
    context = {
        "recording": recording,
        "summaries": summarize_speakers(recording, can_see_suggested_names(request, recording)),
        "known_names": get_speaker_names(recording, get_current_user(request)).values(),
        "can_name": can_name_speakers(request, recording),
        "is_reviewer": require_role(request, recording.collection, Role.LISTENER) >= Role.REVIEWER,
        "job": job,
        "is_detecting": job and job.state in Job.UNFINISHED,
        "detection_form": DetectionForm(),
        "rttm_form": RttmForm(),
    }
    return render(request, "speakers/speaker_list.html", context)


@require_POST
@redirect_if_login_required
def set_speaker_name(request: HttpRequest, pk: int, speaker_id: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.VOLUNTEER)
    author = require_account(request)
    form = SpeakerNameForm(request.POST)
    if _validate_form(request, form):
        with flash_service_errors(request):
            name_speaker(recording, speaker_id, form.cleaned_data["name"], author)
            message = _("These sentences now belong to “%(name)s”. You can undo it under History.")
            messages.success(request, message % form.cleaned_data)
    return redirect("recording_speakers", pk)


@require_POST
@redirect_if_login_required
def detect_speakers(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.REVIEWER)
    form = DetectionForm(request.POST)
    if _validate_form(request, form):
        with flash_service_errors(request):
            enqueue_detection(
                recording, form.cleaned_data["speaker_count"], get_current_user(request)
            )
    return redirect("recording_speakers", pk)


@require_POST
@redirect_if_login_required
def upload_rttm(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.REVIEWER)
    form = RttmForm(request.POST, request.FILES)
    if _validate_form(request, form):
        with flash_service_errors(request):
            data = form.cleaned_data["file"].read(MAX_RTTM_BYTES + 1)
            summary = import_rttm(recording, data, get_current_user(request))
            messages.success(request, translate_message(summary))
    return redirect("recording_speakers", pk)


def _validate_form(request: HttpRequest, form: BaseForm) -> bool:
    """Return whether `form` is valid, and show its errors as flash messages."""
    for errors in form.errors.values():
        messages.error(request, " ".join(map(str, errors)))
    return form.is_valid()
