"""The page on which users manage their API tokens."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from transcribe.accounts.forms import TokenForm
from transcribe.accounts.permissions import require_account
from transcribe.accounts.services.tokens import create_token
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_post_data


@never_cache
@redirect_if_login_required
def manage_tokens(request: HttpRequest) -> HttpResponse:
    user = require_account(request)
    form, secret = TokenForm(get_post_data(request)), ""
    # There is no redirect after the POST, because the secret would have to be stored across it.
    if form.is_valid():
        with flash_service_errors(request):
            _token, secret = create_token(user, form.cleaned_data["name"])
            form = TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.tokens.all()}
    return render(request, "accounts/tokens.html", context)


@require_POST
@redirect_if_login_required
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    require_account(request).tokens.filter(pk=pk).delete()
    messages.success(request, _("That token no longer works."))
    return redirect("tokens")
