"""Users' roles in collections."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from transcribe.accounts.models import NO_ROLE, Role, User
from transcribe.core.raw_queries import fetch_first
from transcribe.corpus.models.collection import Collection, Membership, Visibility


class CollectionAccess(NamedTuple):
    # The higher of the assigned role and the role that the visibility grants. It is at most
    # LISTENER for a blocked user, and `NO_ROLE` for a user without access.
    role: int
    # Whether the user has an assigned role, or is a site admin.
    is_member: bool


def get_public_role(collection: Collection, has_account: bool) -> int:
    """Return the role that the collection's visibility grants."""
    return {
        Visibility.PRIVATE: NO_ROLE,
        Visibility.LISTEN: Role.LISTENER,
        Visibility.ACCOUNTS: Role.VOLUNTEER if has_account else Role.LISTENER,
        Visibility.ANYONE: Role.VOLUNTEER,
    }[Visibility(collection.visibility)]


def get_collection_access(collection: Collection, user: User | None) -> CollectionAccess:
    if user and user.is_superuser:
        return CollectionAccess(Role.ADMIN, is_member=True)
    sql = "SELECT * FROM corpus_membership WHERE collection_id = %s AND user_id = %s"
    membership = user and fetch_first(Membership.objects, sql, collection.pk, user.pk)
    has_account = user is not None and not user.is_guest
    assigned_role = membership.role if membership and has_account else NO_ROLE
    role = max(get_public_role(collection, has_account), assigned_role)
    if membership and membership.blocked:
        role = min(role, Role.LISTENER)
    return CollectionAccess(role, is_member=assigned_role > NO_ROLE)


def get_effective_role(collection: Collection, user: User | None) -> int:
    return get_collection_access(collection, user).role


def get_visible_collections(user: User | None) -> QuerySet[Collection]:
    if user and user.is_superuser:
        return Collection.objects.all()
    is_visible = ~Q(visibility=Visibility.PRIVATE)
    if user and not user.is_guest:
        is_visible |= Q(
            pk__in=user.memberships.filter(role__gte=Role.LISTENER).values("collection")
        )
    return Collection.objects.filter(is_visible)


def get_collections_with_role(user: User | None, role: Role) -> QuerySet[Collection]:
    """Return the collections in which `user` is an unblocked member with at least `role`."""
    if user and user.is_superuser:
        return Collection.objects.all()
    memberships = Membership.objects.filter(
        user=user.pk if user else 0, role__gte=role, blocked=False
    )
    return Collection.objects.filter(pk__in=memberships.values("collection"))
