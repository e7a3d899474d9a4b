"""The user behind a request: an account, or a guest who is tied to the session."""

from ipaddress import IPv6Address, ip_address, ip_network

from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from transcribe.accounts.models import User, generate_token

GUEST_SESSION_KEY = "guest"


def get_current_user(request: HttpRequest) -> User | None:
    """Return the logged-in user, or else the session's guest, or else None."""
    return request.user if isinstance(request.user, User) else get_session_guest(request)


def get_or_create_current_user(request: HttpRequest) -> User:
    """Return the author of a change, creating a guest for an anonymous session."""
    return get_current_user(request) or create_session_guest(request)


def compute_ip_hash(request: HttpRequest) -> str:
    """Return a keyed hash of the client's IP address, which is never stored itself.

    Behind a trusted proxy, Uvicorn has already set REMOTE_ADDR to the forwarded address.
    """
    client_id = request.META.get("REMOTE_ADDR", "")
    try:
        address = ip_address(client_id)
    except ValueError:
        address = None
    if isinstance(address, IPv6Address):
        # One subscriber gets a whole /64 network.
        client_id = str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return salted_hmac("address", client_id, algorithm="sha256").hexdigest()


def get_session_guest(request: HttpRequest) -> User | None:
    guest_id = request.session.get(GUEST_SESSION_KEY)
    return User.objects.filter(pk=guest_id, is_guest=True).first() if guest_id else None


def create_session_guest(request: HttpRequest) -> User:
    guest = User.objects.create_user(
        f"guest:{generate_token()}",
        is_guest=True,
        is_active=False,
        address=compute_ip_hash(request),
    )
    request.session[GUEST_SESSION_KEY] = guest.pk
    return guest
