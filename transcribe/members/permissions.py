"""Access checks for views that act on another user."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import User
from transcribe.accounts.permissions import require_account
from transcribe.core.login import LoginRequiredError
from transcribe.core.pages import build_public_url
from transcribe.corpus.models.collection import Collection
from transcribe.members.password_reset import build_reset_path, can_reset_password
from transcribe.members.selectors import can_view_user, get_collection_users


def get_authorized_user(request: HttpRequest, pk: int) -> User:
    """Return the user `pk` if the current user may view their profile."""
    user = User.objects.filter(pk=pk).first()
    if user and can_view_user(get_current_user(request), user):
        return user
    raise Http404 if request.user.is_authenticated else LoginRequiredError


def get_collection_user_or_404(collection: Collection, pk: int) -> User:
    return get_object_or_404(get_collection_users(collection), pk=pk)


def build_authorized_reset_link(request: HttpRequest, pk: int) -> tuple[User, str]:
    """Return the user `pk` and a password reset URL, if the current user may create one."""
    admin, user = require_account(request), get_authorized_user(request, pk)
    if not can_reset_password(admin, user):
        raise PermissionDenied(_("Only an admin of the whole site can reset this password."))
    return user, build_public_url(request, build_reset_path(user, admin))
