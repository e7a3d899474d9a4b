"""Access checks for collections and recordings. Every view loads them through this module."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import NO_ROLE, Role
from transcribe.core.login import LoginRequiredError
from transcribe.corpus.blocks import get_block_reason, is_ip_blocked
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.recordings import get_recording_by_id
from transcribe.corpus.selectors.roles import (
    CollectionAccess,
    get_collection_access,
    get_public_role,
)
from transcribe.corpus.selectors.visibility import is_recording_visible

MAX_PRIMARY_KEY = 2**63 - 1


def get_request_access(request: HttpRequest, collection: Collection) -> CollectionAccess:
    """Return the current user's access to `collection`, which is queried once per request."""
    access_by_collection_id: dict[int, CollectionAccess] = vars(request).setdefault(
        "access_by_collection_id", {}
    )
    if collection.pk not in access_by_collection_id:
        access = get_collection_access(collection, get_current_user(request))
        access_by_collection_id[collection.pk] = access
    return access_by_collection_id[collection.pk]


def require_role(request: HttpRequest, collection: Collection | None, required_role: Role) -> int:
    """Return the current user's role in `collection`, or raise if it is below `required_role`.

    A user without a role gets the same error for a private collection as for a missing one.
    """
    role = get_request_access(request, collection).role if collection else NO_ROLE
    is_guest_write = role >= required_role > Role.LISTENER and not request.user.is_authenticated
    if collection and is_guest_write and is_ip_blocked(request, collection):
        raise LoginRequiredError(get_block_reason(request, collection))
    if role >= required_role:
        return role
    if collection and role != NO_ROLE:
        _deny_if_blocked(request, collection)
    if role == NO_ROLE or not request.user.is_authenticated:
        raise build_not_found_error(request)
    raise PermissionDenied(
        _("This needs the role “%(role)s” in the collection. Ask its admin.")
        % {"role": required_role.label}
    )


def require_membership(request: HttpRequest, collection: Collection, message: str = "") -> None:
    """Raise unless the current user has an assigned role in `collection`."""
    require_role(request, collection, Role.LISTENER)
    if get_request_access(request, collection).is_member:
        return
    if not request.user.is_authenticated:
        raise LoginRequiredError
    raise PermissionDenied(
        message or _("This is only for members of the collection. Ask its admin.")
    )


def build_not_found_error(request: HttpRequest) -> Exception:
    """Return the error for a missing or private object, which an outsider cannot tell apart."""
    if not request.user.is_authenticated:
        return LoginRequiredError()
    return Http404(_("There is no such thing here, or it is private."))


def get_collection_or_deny(request: HttpRequest, slug: str) -> Collection:
    """Return the collection without checking the user's role in it."""
    if collection := Collection.objects.filter(slug=slug).first():
        return collection
    raise build_not_found_error(request)


def get_recording_or_deny(request: HttpRequest, pk: int | None) -> Recording:
    """Return the recording if it is visible to the current user, whatever their role."""
    recording = get_recording_by_id(pk) if pk and pk <= MAX_PRIMARY_KEY else None
    if recording is None:
        raise build_not_found_error(request)
    collection = recording.collection
    access = get_request_access(request, collection)
    if is_recording_visible(recording, access):
        return recording
    # A recording that is open for correction is hidden from a blocked user, who is told why.
    public_role = get_public_role(collection, has_account=request.user.is_authenticated)
    if is_recording_visible(recording, CollectionAccess(public_role, is_member=False)):
        _deny_if_blocked(request, collection)
    raise build_not_found_error(request)


def get_authorized_collection(
    request: HttpRequest, slug: str, required_role: Role = Role.LISTENER
) -> Collection:
    collection = get_collection_or_deny(request, slug)
    require_role(request, collection, required_role)
    return collection


def get_authorized_recording(
    request: HttpRequest, pk: int | None, required_role: Role = Role.LISTENER
) -> Recording:
    """Return the recording if the user has `required_role`. VOLUNTEER also checks its lock."""
    recording = get_recording_or_deny(request, pk)
    role = require_role(request, recording.collection, required_role)
    if required_role == Role.VOLUNTEER and (reason := get_edit_denial_reason(recording, role)):
        raise PermissionDenied(reason)
    return recording


def get_edit_denial_reason(recording: Recording, role: int) -> str:
    """Return why `role` cannot edit `recording`, or "" if it can."""
    if role < Role.VOLUNTEER:
        return _("Only this collection's volunteers can correct it.")
    if recording.locked and role < Role.REVIEWER:
        return _("This recording is locked.")
    return ""


def _deny_if_blocked(request: HttpRequest, collection: Collection) -> None:
    if reason := get_block_reason(request, collection):
        error_class = PermissionDenied if request.user.is_authenticated else LoginRequiredError
        raise error_class(reason)
