"""Access checks that depend on the targeted change or user. Pages and the API share them."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role, User
from transcribe.accounts.permissions import require_account
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import require_role
from transcribe.members.permissions import get_collection_user_or_404
from transcribe.members.selectors import has_higher_rank


def get_authorized_change(request: HttpRequest, recording: Recording, revision: int) -> Change:
    """Return the change at `revision`, if the current user is its author or a reviewer."""
    change = get_object_or_404(recording.changes, revision=revision)
    user = get_current_user(request)
    if user is None or change.author != user:
        require_role(request, recording.collection, Role.REVIEWER)
    return change


def get_outranked_user(request: HttpRequest, collection: Collection, pk: int) -> User:
    """Return the user `pk`, if the current user has a higher role in `collection`."""
    user = get_collection_user_or_404(collection, pk)
    if not has_higher_rank(require_account(request), user, collection):
        raise PermissionDenied(_("You can do this only to someone whose role is below your own."))
    return user
