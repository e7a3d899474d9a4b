"""Receivers that merge the session's guest into the account that signs up or logs in."""

from typing import Any

from django.http import HttpRequest

from transcribe.accounts.current_user import GUEST_SESSION_KEY, get_session_guest
from transcribe.accounts.models import User
from transcribe.members.services.guests import transfer_guest_data


def merge_guest_on_signup(request: HttpRequest, user: User, **kwargs: Any) -> None:
    """Transfer the guest's work, and any block, to the new account."""
    if guest := get_session_guest(request):
        transfer_guest_data(guest, user)
        del request.session[GUEST_SESSION_KEY]


def merge_guest_on_login(request: HttpRequest, user: User, **kwargs: Any) -> None:
    """Transfer the guest's work, unless it is blocked: that may be another user of the browser."""
    guest = get_session_guest(request)
    if guest and not guest.memberships.exists():
        transfer_guest_data(guest, user)
