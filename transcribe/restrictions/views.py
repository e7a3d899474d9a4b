"""The page on which an admin restricts passages or withdraws a recording."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_post_data
from transcribe.corpus.permissions import get_authorized_recording
from transcribe.restrictions.forms import EndDateForm, RestrictionForm
from transcribe.restrictions.services.restrictions import (
    create_restriction,
    lift_restriction,
    set_end_date,
)


@redirect_if_login_required
def manage_restrictions(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.ADMIN)
    form = RestrictionForm(get_post_data(request))
    if form.is_valid():
        with flash_service_errors(request):
            data, admin = form.cleaned_data, get_current_user(request)
            span = data["start"], data["end"]
            create_restriction(recording, span, data["reason"], admin, data["ends_on"])
            messages.success(request, _("The passage is restricted."))
            return redirect("restrictions", pk)
    restrictions = recording.restrictions.select_related("author")
    context = {"recording": recording, "form": form, "restrictions": restrictions}
    return render(request, "restrictions/restriction_list.html", context)


@require_POST
@redirect_if_login_required
def withdraw_recording(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.ADMIN)
    with flash_service_errors(request):
        create_restriction(recording, None, "", get_current_user(request))
        messages.success(request, _("The recording is withdrawn."))
    return redirect("restrictions", pk)


@require_POST
@redirect_if_login_required
def change_end_date(request: HttpRequest, pk: int, restriction: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.ADMIN)
    instance = get_object_or_404(recording.restrictions, pk=restriction)
    form = EndDateForm(request.POST)
    if form.is_valid():
        with flash_service_errors(request):
            set_end_date(instance, form.cleaned_data["ends_on"])
            messages.success(request, _("Saved."))
    else:
        messages.error(request, str(form.errors["ends_on"][0]))
    return redirect("restrictions", pk)


@require_POST
@redirect_if_login_required
def remove_restriction(request: HttpRequest, pk: int, restriction: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.ADMIN)
    admin = get_current_user(request)
    lift_restriction(get_object_or_404(recording.restrictions, pk=restriction), admin)
    messages.success(request, _("The restriction is lifted."))
    return redirect("restrictions", pk)
