"""Sending and accepting invitations."""

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from transcribe.accounts.models import Invitation, User
from transcribe.core.exceptions import ServiceError
from transcribe.core.mail import send_email
from transcribe.corpus.models.collection import Membership
from transcribe.members.selectors import find_accepted_invitation, get_valid_invitations


def send_invitation(invitation: Invitation, url: str) -> bool:
    """Email `url` to the invitation's recipient. Return whether the SMTP server accepted it."""
    params = {"name": invitation.sender, "collection": invitation.collection}
    return send_email(
        invitation.email,
        _("An invitation to “%(collection)s”") % params,
        _("%(name)s invites you to “%(collection)s” on Doslova. To join, open this link:") % params,
        url,
    )


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    """Grant the invitation's role to `user`, and count one use.

    Raise `ServiceError`, and count nothing, if it would grant nothing or if `user` is blocked.
    A user whom an admin has removed or demoted cannot regain the role with the same link.
    """
    # The lock serializes concurrent uses, including two by the same user.
    invitations = Invitation.objects.filter(pk=invitation.pk)
    invitations.select_for_update().first()
    if find_accepted_invitation(invitation.token, user):
        return
    membership, is_created = Membership.objects.get_or_create(
        collection=invitation.collection, user=user, defaults={"role": invitation.role}
    )
    if membership.blocked:
        raise ServiceError("You are blocked in this collection, so you cannot use this link.")
    if not is_created and membership.role >= invitation.role:
        raise ServiceError("You are already a member, so the link is still good for someone else.")
    if invitation.accepted_by.contains(user):
        raise ServiceError("You have used this link before. Ask the admin for a new one.")
    if not get_valid_invitations().filter(pk=invitation.pk).update(use_count=F("use_count") + 1):
        raise ServiceError("This link has just been used by someone else.")
    invitation.accepted_by.add(user)
    # No page lists an exhausted invitation, so its recipient's address is not retained.
    invitations.filter(use_count=F("max_uses")).update(email="")
    membership.role = invitation.role
    membership.save(update_fields=["role"])
