"""The error for a request that needs a login, and its redirect on HTML pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase


class LoginRequiredError(PermissionDenied):
    """The request needs a logged-in user. Pages redirect to the login, and the API sends 401.

    Both show the message, if there is one.
    """


def redirect_if_login_required(
    view: Callable[..., HttpResponseBase],
) -> Callable[..., HttpResponseBase]:
    """Decorate a page view so that `LoginRequiredError` redirects to the login page."""

    @wraps(view)
    def call_view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, *args, **kwargs)
        except LoginRequiredError as error:
            if str(error):
                messages.error(request, str(error))
            # A form's action URL may not accept GET, so return to the page that holds the form.
            is_post = request.method == "POST"
            next_url = request.headers.get("Referer", "/") if is_post else request.get_full_path()
            return redirect_to_login(next_url)

    return call_view
