"""Whether the client of a request is blocked in a collection."""

from django.http import HttpRequest
from django.utils.translation import gettext as _

from transcribe.accounts.current_user import compute_ip_hash, get_current_user
from transcribe.corpus.models.collection import Collection


def get_block_reason(request: HttpRequest, collection: Collection) -> str:
    """Return the message for a client that is blocked in `collection`, or "" for any other."""
    user = get_current_user(request)
    if user and user.is_superuser:
        return ""
    if user and collection.memberships.filter(user=user, blocked=True).exists():
        return _(
            "You are blocked in this collection: you cannot change anything in it. "
            "If you think that this is a mistake, ask its admin."
        )
    if not request.user.is_authenticated and is_ip_blocked(request, collection):
        return _("Changes without an account are blocked for your network address. Log in first.")
    return ""


def is_ip_blocked(request: HttpRequest, collection: Collection) -> bool:
    """Return whether a blocked guest has the client's IP address.

    A block applies to the address because a guest can start a new session at any time.
    """
    return collection.memberships.filter(
        blocked=True, user__address=compute_ip_hash(request)
    ).exists()
