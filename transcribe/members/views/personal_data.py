"""The page on which users export their personal data or delete their account."""

from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from transcribe.accounts.forms import PasswordConfirmationForm
from transcribe.accounts.permissions import require_account
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_post_data
from transcribe.members.data_export import build_data_export_response
from transcribe.members.services.account_deletion import delete_account


@redirect_if_login_required
def manage_personal_data(request: HttpRequest) -> HttpResponse:
    user = require_account(request)
    if not ratelimit.consume(request, action="reauthenticate"):
        return render(request, "429.html", status=429)
    form = PasswordConfirmationForm(user, get_post_data(request))
    if form.is_valid():
        with flash_service_errors(request):
            delete_account(user)
            logout(request)
            messages.success(request, _("Your account is deleted. Thank you for your work."))
            return redirect("library")
    return render(request, "members/personal_data.html", {"form": form})


@require_safe
@redirect_if_login_required
def export_personal_data(request: HttpRequest) -> HttpResponseBase:
    return build_data_export_response(request, require_account(request))
