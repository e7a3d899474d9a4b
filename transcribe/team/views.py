"""The pages of claims, and the list of what needs doing."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.accounts.permissions import require_account
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_post_data
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import (
    get_authorized_collection,
    get_authorized_recording,
    get_request_access,
)
from transcribe.team.forms import AssignmentForm, ReleaseForm
from transcribe.team.permissions import get_authorized_claimant_id
from transcribe.team.selectors.claims import get_active_claims
from transcribe.team.selectors.todo import list_todo_sections
from transcribe.team.services.claims import assign_recording, claim_recording, release_claim


@require_safe
@redirect_if_login_required
def show_todo_list(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.VOLUNTEER)
    context = {
        "collection": collection,
        "sections": list_todo_sections(collection, get_current_user(request)),
        "is_reviewer": get_request_access(request, collection).role >= Role.REVIEWER,
    }
    return render(request, "team/todo.html", context)


@redirect_if_login_required
def manage_claims(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.REVIEWER)
    form = AssignmentForm(recording.collection, get_post_data(request))
    if form.is_valid():
        with flash_service_errors(request):
            user = form.cleaned_data["user"]
            assign_recording(recording, user.pk, require_account(request))
            messages.success(request, _("%(name)s now has this recording.") % {"name": user})
        return redirect("claims", pk)
    claims = get_active_claims().filter(recording=recording).select_related("user", "assigned_by")
    context = {"recording": recording, "form": form, "claims": claims}
    return render(request, "team/claim_list.html", context)


@require_POST
@redirect_if_login_required
def create_claim(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.VOLUNTEER)
    with flash_service_errors(request):
        claim_recording(recording, require_account(request))
    return _redirect_to_next(request, recording)


@require_POST
@redirect_if_login_required
def delete_claim(request: HttpRequest, pk: int) -> HttpResponse:
    recording, form = get_authorized_recording(request, pk), ReleaseForm(request.POST)
    if not form.is_valid():
        raise BadRequest("`user` must be a user's id.")
    user_id = get_authorized_claimant_id(request, recording, form.cleaned_data["user"])
    release_claim(recording, user_id)
    messages.success(request, _("“%(title)s” is released.") % {"title": recording.title})
    return _redirect_to_next(request, recording)


def _redirect_to_next(request: HttpRequest, recording: Recording) -> HttpResponse:
    """Redirect to the form's `next` if it is a path on this site, or else to the editor."""
    url = request.POST.get("next", "")
    is_local = url.startswith("/") and url_has_allowed_host_and_scheme(url, allowed_hosts=None)
    return redirect(url if is_local else recording)
