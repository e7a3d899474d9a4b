"""The page that creates the first site admin."""

from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from transcribe.accounts.forms import FirstAdminForm, set_help_texts
from transcribe.accounts.selectors import is_setup_token_valid
from transcribe.accounts.services.setup import redeem_setup_link
from transcribe.accounts.views.errors import render_expired_link


def create_first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not is_setup_token_valid(token):
        return render_expired_link(request)
    form = FirstAdminForm(request.POST or None)
    set_help_texts(form)
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    user = form.save(commit=False)
    if not redeem_setup_link(token, user):
        return render_expired_link(request)
    login(request, user)
    return redirect("library")
