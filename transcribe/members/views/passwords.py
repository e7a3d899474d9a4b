"""Pages for password resets, and for the email address that reset links are sent to."""

from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from transcribe.accounts.forms import ChangeEmailForm, EmailForm, set_help_texts
from transcribe.accounts.models import User
from transcribe.accounts.permissions import require_account
from transcribe.accounts.services.email import set_email
from transcribe.accounts.views.errors import render_expired_link
from transcribe.core.login import redirect_if_login_required
from transcribe.core.mail import is_recipient_accepted, send_email
from transcribe.core.pages import build_public_url, get_post_data
from transcribe.members.password_reset import build_reset_path, get_user_by_reset_key
from transcribe.members.permissions import build_authorized_reset_link


def request_password_reset(request: HttpRequest) -> HttpResponse:
    form = EmailForm(get_post_data(request)) if settings.SENDS_MAIL else None
    if form is None or not form.is_valid():
        return render(request, "members/request_password_reset.html", {"form": form})
    email = form.cleaned_data["email"].lower()
    if not ratelimit.consume(request, action="reset_password", key=email):
        return render(request, "429.html", status=429)
    users = User.objects.filter(email__iexact=email, is_active=True)
    # An unknown address gets the same SMTP envelope check, so an error discloses no account.
    send_results = [_send_reset_mail(request, user) for user in users]
    if not all(send_results or [is_recipient_accepted(email)]):
        message = _("The mail could not be sent. Try again later, or ask your admin for a link.")
        messages.error(request, message)
        return render(request, "members/request_password_reset.html", {"form": form}, status=503)
    messages.success(request, _("If an account has that address, a link is on its way to it."))
    return redirect("account_login")


def _send_reset_mail(request: HttpRequest, user: User) -> bool:
    return send_email(
        user.email,
        _("Your Doslova password"),
        _("To choose a new password for “%(name)s”, open this link within three days:")
        % {"name": user},
        build_public_url(request, build_reset_path(user)),
        _("If you did not ask for it, do nothing. Your password stays as it is."),
    )


@never_cache
def set_new_password(request: HttpRequest, key: str) -> HttpResponse:
    user = get_user_by_reset_key(key)
    if user is None:
        return render_expired_link(request)
    form = SetPasswordForm(user, get_post_data(request))
    set_help_texts(form)
    if not form.is_valid():
        return render(request, "members/set_password.html", {"form": form, "account": user})
    login(request, form.save())
    messages.success(request, _("Your new password is set, and you are logged in."))
    return redirect("library")


@require_POST
@redirect_if_login_required
def create_reset_link(request: HttpRequest, pk: int) -> HttpResponse:
    user, link = build_authorized_reset_link(request, pk)
    return render(request, "members/password_reset_link.html", {"account": user, "link": link})


@redirect_if_login_required
def change_email(request: HttpRequest) -> HttpResponse:
    user = require_account(request)
    if not ratelimit.consume(request, action="manage_email"):
        return render(request, "429.html", status=429)
    form = ChangeEmailForm(user, get_post_data(request))
    if not form.is_valid():
        return render(request, "members/change_email.html", {"form": form})
    set_email(user, form.cleaned_data["email"])
    messages.success(request, _("Saved."))
    return redirect(user)
