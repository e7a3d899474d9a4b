"""Single-use password reset links."""

from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.urls import reverse

from transcribe.accounts.models import Role, User
from transcribe.corpus.selectors.roles import get_collections_with_role

SIGNING_SALT = "password link"


def can_reset_password(admin: User, user: User) -> bool:
    """Return whether `admin` may create a reset link for `user`.

    The holder of the link can log in as `user`, so it must give `admin` no access that they lack.
    """
    if not user.is_active or user == admin:
        return False
    if admin.is_superuser:
        return True
    administered_collections = get_collections_with_role(admin, Role.ADMIN)
    rows_in_other_collections = (
        user.memberships.exclude(collection__in=administered_collections),
        user.entries.exclude(collection__in=administered_collections),
        user.edits.exclude(recording__collection__in=administered_collections),
        user.changes.exclude(recording__collection__in=administered_collections),
        user.comments.exclude(recording__collection__in=administered_collections),
        user.claims.exclude(recording__collection__in=administered_collections),
        user.bookmarks.exclude(recording__collection__in=administered_collections),
    )
    return (
        not user.is_superuser
        and user.memberships.filter(
            collection__in=administered_collections, role__gte=Role.LISTENER
        ).exists()
        and not any(rows.exists() for rows in rows_in_other_collections)
    )


def build_reset_path(user: User, admin: User | None = None) -> str:
    """Return the URL path of a reset link for `user`, issued by `admin` if given.

    Django's token expires after PASSWORD_RESET_TIMEOUT, on login, and on a password change.
    """
    payload = [user.pk, admin.pk if admin else None, default_token_generator.make_token(user)]
    return reverse("new_password", args=[signing.Signer(salt=SIGNING_SALT).sign_object(payload)])


def get_user_by_reset_key(key: str) -> User | None:
    """Return the user whose password `key` resets, or None if the key is invalid or expired."""
    try:
        user_id, admin_id, token = signing.Signer(salt=SIGNING_SALT).unsign_object(key)
    except signing.BadSignature:
        return None
    users = User.objects.in_bulk(filter(None, [user_id, admin_id]))
    user, admin = users.get(user_id), users.get(admin_id)
    if user is None or not default_token_generator.check_token(user, token):
        return None
    # Check again, because either user's roles may have changed since the link was created.
    return user if admin_id is None or (admin and can_reset_password(admin, user)) else None
