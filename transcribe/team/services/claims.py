"""Create and release claims. The caller has checked that the actor is at least a volunteer."""

from transcribe.accounts.models import Role, User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.roles import get_effective_role
from transcribe.team.models import Claim
from transcribe.team.selectors.claims import (
    get_active_claims,
    get_assignable_users,
    get_user_claims,
)

# Per user and collection. Assignments do not count.
MAX_OWN_CLAIM_COUNT = 20


def claim_recording(recording: Recording, user: User) -> Claim:
    """Return the claim of `user` on `recording`, which is created unless it exists."""
    own_claims = get_user_claims(user).filter(
        recording__collection=recording.collection, assigned_by=None
    )
    if own_claims.exclude(recording=recording).count() >= MAX_OWN_CLAIM_COUNT:
        raise ServiceError(
            "You have claimed %(limit)d recordings in this collection. Release one first.",
            limit=MAX_OWN_CLAIM_COUNT,
        )
    return Claim.objects.get_or_create(recording=recording, user=user)[0]


def assign_recording(recording: Recording, user_id: int, actor: User) -> Claim:
    """Create a claim for the user `user_id`, unless it exists. The caller checks the role."""
    user = get_assignable_users(recording.collection).filter(pk=user_id).first()
    if user is None:
        raise ServiceError(
            "A recording can be assigned only to a member who can correct, and is not blocked."
        )
    if recording.withdrawn and get_effective_role(recording.collection, user) < Role.ADMIN:
        raise ServiceError("A withdrawn recording can be assigned only to an admin.")
    defaults = {"assigned_by": None if user == actor else actor}
    return Claim.objects.get_or_create(recording=recording, user=user, defaults=defaults)[0]


def release_claim(recording: Recording, user_id: int) -> None:
    recording.claims.filter(user=user_id).delete()


def release_all_claims(recording: Recording) -> None:
    recording.claims.all().delete()


def release_inactive_claims(collection: Collection, user: User) -> None:
    """Delete the claims of `user` if they can no longer correct `collection`."""
    claims = user.claims.filter(recording__collection=collection)
    claims.exclude(pk__in=get_active_claims().filter(user=user).values("pk")).delete()
