"""API authentication by bearer token or session cookie."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated, PermissionDenied
from rest_framework.request import Request

from transcribe.accounts.services.tokens import authenticate_token

AUTH_SCHEME = "Bearer"


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> Any:
        scheme, _separator, secret = request.headers.get("Authorization", "").partition(" ")
        # Any other scheme is meant for a reverse proxy.
        if scheme.lower() not in (AUTH_SCHEME.lower(), "token"):
            return None
        if token := authenticate_token(secret.strip()):
            return token.user, token
        raise AuthenticationFailed(_("This token is not valid. It may have been revoked."))

    def authenticate_header(self, request: Request) -> str:
        """Return the `WWW-Authenticate` value, without which DRF responds 403 instead of 401."""
        return AUTH_SCHEME


class BrowserAuthentication(SessionAuthentication):
    def authenticate(self, request: Request) -> Any:
        # Guests can write too, and the base class checks CSRF only for logged-in users.
        try:
            self.enforce_csrf(request)
        except PermissionDenied:
            if request.COOKIES:
                raise
            raise NotAuthenticated(_("Log in, or send a token, to go on.")) from None
        return super().authenticate(request)
