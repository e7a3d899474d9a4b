"""Changing roles and blocks. The caller has already checked the actor's role."""

from django.db import transaction

from transcribe.accounts.models import NO_ROLE, Role, User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection, Membership
from transcribe.members.selectors import has_higher_rank
from transcribe.team.services.claims import release_inactive_claims


def require_higher_rank(actor: User, other: User, collection: Collection) -> None:
    if not has_higher_rank(actor, other, collection):
        raise ServiceError("You can do this only to someone whose role is below your own.")


def set_role(collection: Collection, user: User, role: int) -> None:
    """Assign `role`, or remove `user` from the collection with `NO_ROLE`. A block is kept."""
    if not user.is_active:
        raise ServiceError("Only someone with an account can have a role.")
    _update_membership(collection, user, role=role)


def set_blocked(collection: Collection, user: User, blocked: bool, actor: User) -> None:
    require_higher_rank(actor, user, collection)
    _update_membership(collection, user, blocked=blocked)


@transaction.atomic
def _update_membership(collection: Collection, user: User, **fields: int) -> None:
    """Update or create the membership. Roll back if the collection loses its last admin."""
    admins = collection.memberships.filter(role=Role.ADMIN, blocked=False)
    had_admin = bool(admins.select_for_update())
    Membership.objects.update_or_create(
        collection=collection,
        user=user,
        defaults=fields,
        create_defaults={"role": NO_ROLE, **fields},
    )
    collection.memberships.filter(user=user, role=NO_ROLE, blocked=False).delete()
    release_inactive_claims(collection, user)
    if had_admin and not admins.exists():
        raise ServiceError("This is the collection's last admin. Make someone else an admin first.")


@transaction.atomic
def set_site_admin(user: User, is_admin: bool) -> None:
    admins = list(User.objects.filter(is_superuser=True).select_for_update())
    if not is_admin and admins == [user]:
        raise ServiceError("This is the site's last admin. Make someone else an admin first.")
    User.objects.filter(pk=user.pk, is_active=True).update(is_superuser=is_admin)
