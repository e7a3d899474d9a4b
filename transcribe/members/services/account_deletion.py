"""Account deletion."""

from django.db import transaction

from transcribe.accounts.models import NO_ROLE, Invitation, User, generate_token
from transcribe.comments.services import delete_comments
from transcribe.drafts.services.drafts import erase_drafts
from transcribe.members.services.roles import set_role, set_site_admin


@transaction.atomic
def delete_account(user: User) -> None:
    """Erase the personal data of `user`. Raise `ServiceError` if they are the last admin.

    The anonymized row remains as the author of their edits, so those can still be undone together.
    """
    for membership in user.memberships.select_related("collection"):
        set_role(membership.collection, user, NO_ROLE)
    set_site_admin(user, is_admin=False)
    for rows in (user.memberships, user.bookmarks, user.tokens, user.emailaddress_set):  # type: ignore[attr-defined]
        rows.all().delete()
    Invitation.objects.filter(sender=user).delete()
    user.accepted_invitations.clear()
    user.claims.all().delete()
    delete_comments(user.comments.all())
    erase_drafts(user)
    # Changing the password hash invalidates every session.
    user.set_unusable_password()
    user.username, user.email, user.last_login = f"deleted:{generate_token()}", "", None
    user.is_active, user.is_superuser, user.is_deleted = False, False, True
    user.save()
