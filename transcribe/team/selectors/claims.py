"""Claims, and what each user may see of them."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from transcribe.accounts.models import Role, User
from transcribe.corpus.models.collection import Collection, Membership, Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.roles import CollectionAccess
from transcribe.corpus.selectors.visibility import get_all_visible_recordings
from transcribe.team.models import Claim


class VisibleClaim(NamedTuple):
    """A claim, without the names that its viewer may not see."""

    recording_id: int
    user: User | None
    assigned_by: User | None
    created: datetime
    is_own: bool


def get_active_claims() -> QuerySet[Claim]:
    """Return the claims whose user can still correct the collection."""
    memberships = Membership.objects.filter(
        collection=OuterRef("recording__collection"), user=OuterRef("user")
    )
    is_open = Q(recording__collection__visibility__in=[Visibility.ACCOUNTS, Visibility.ANYONE])
    has_role = is_open | Exists(memberships.filter(role__gte=Role.VOLUNTEER))
    is_blocked = Exists(memberships.filter(blocked=True))
    return Claim.objects.filter(Q(user__is_superuser=True) | (has_role & ~is_blocked))


def get_user_claims(user: User) -> QuerySet[Claim]:
    """Return the active claims of `user` on recordings that they can see, oldest first."""
    claims = get_active_claims().filter(user=user, recording__in=get_all_visible_recordings(user))
    return claims.select_related("recording__collection", "user", "assigned_by")


def get_visible_claims(
    recordings: Iterable[Recording], access: CollectionAccess
) -> QuerySet[Claim]:
    """Return the active claims on `recordings`, or none for a non-member who cannot correct.

    Pass each through `redact_claim` before showing it.
    """
    if not access.is_member and access.role < Role.VOLUNTEER:
        return Claim.objects.none()
    claims = get_active_claims().filter(recording__in=recordings)
    return claims.select_related("user", "assigned_by")


def redact_claim(claim: Claim, viewer: User | None, access: CollectionAccess) -> VisibleClaim:
    """Remove the names, unless `viewer` is a member or it is their own name."""
    is_own = claim.user == viewer
    return VisibleClaim(
        recording_id=claim.recording_id,
        user=claim.user if access.is_member or is_own else None,
        assigned_by=claim.assigned_by if access.is_member else None,
        created=claim.created,
        is_own=is_own,
    )


def get_assignable_users(collection: Collection) -> QuerySet[User]:
    """Return the unblocked members who are at least volunteers, sorted by name."""
    memberships = collection.memberships.filter(role__gte=Role.VOLUNTEER, blocked=False)
    return User.objects.filter(pk__in=memberships.values("user")).order_by("username")
