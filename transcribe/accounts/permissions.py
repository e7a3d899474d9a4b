"""Access checks that do not depend on a collection."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.translation import gettext as _

from transcribe.accounts.models import User
from transcribe.core.login import LoginRequiredError


def require_account(request: HttpRequest) -> User:
    """Return the logged-in user. Raise `LoginRequiredError` for a guest or an anonymous user."""
    if not isinstance(request.user, User):
        raise LoginRequiredError
    return request.user


def require_site_admin(request: HttpRequest) -> User:
    if not (user := require_account(request)).is_superuser:
        raise PermissionDenied(_("Only an admin of the whole site can do this."))
    return user
