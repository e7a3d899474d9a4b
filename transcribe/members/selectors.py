from collections.abc import Sequence

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from transcribe.accounts.models import NO_ROLE, Invitation, Role, User
from transcribe.chapters.models import ChapterRevision
from transcribe.comments.models import Comment
from transcribe.core.regex import build_case_insensitive_pattern
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Collection, Membership
from transcribe.corpus.selectors.roles import get_collections_with_role
from transcribe.corpus.selectors.visibility import get_member_collections, get_visible_recordings
from transcribe.corrections.models import Edit
from transcribe.team.models import Claim
from transcribe.team.selectors.progress import compute_team_activity
from transcribe.tiers.models import AnnotationRevision

SITE_ADMIN_RANK = Role.ADMIN + 1


def get_valid_invitations() -> QuerySet[Invitation]:
    """Return the unexpired invitations that have a use left, and whose sender is still an admin.

    Without the last condition, a removed admin could rejoin through their own invitation.
    """
    admin_memberships = Membership.objects.filter(
        collection=OuterRef("collection"), user=OuterRef("sender"), role=Role.ADMIN, blocked=False
    )
    return Invitation.objects.filter(
        Q(sender__is_superuser=True) | Exists(admin_memberships),
        expires__gt=timezone.now(),
        use_count__lt=F("max_uses"),
    )


def find_accepted_invitation(token: str, user: User | None) -> Invitation | None:
    """Return the invitation, valid or not, if `user` accepted it and still has its role."""
    if user is None:
        return None
    memberships = user.memberships.filter(
        collection=OuterRef("collection"), role__gte=OuterRef("role")
    )
    return user.accepted_invitations.filter(Exists(memberships), token=token).first()


def get_collection_users(collection: Collection) -> QuerySet[User]:
    """Return the members and contributors, annotated with `role` and `blocked`.

    A contributor without a membership has `NO_ROLE` and is not blocked.
    """
    memberships = collection.memberships.filter(user=OuterRef("pk"))
    is_contribution = Q(author=OuterRef("pk"), recording__collection=collection)
    revisions = AnnotationRevision.objects.filter(author=OuterRef("pk"))
    chapter_revisions = ChapterRevision.objects.filter(author=OuterRef("pk"))
    users = User.objects.filter(
        Exists(memberships)
        | Exists(Edit.objects.filter(is_contribution))
        | Exists(Change.objects.filter(is_contribution))
        | Exists(revisions.filter(annotation__tier__recording__collection=collection))
        | Exists(Comment.objects.filter(is_contribution))
        | Exists(chapter_revisions.filter(chapter__recording__collection=collection))
        | Exists(Claim.objects.filter(user=OuterRef("pk"), recording__collection=collection))
    )
    return users.alias(membership_role=Subquery(memberships.values("role"))).annotate(
        role=Coalesce("membership_role", NO_ROLE), blocked=Exists(memberships.filter(blocked=True))
    )


def search_collection_users(collection: Collection, name: str) -> QuerySet[User]:
    users = _filter_by_name(get_collection_users(collection), name)
    return users.order_by(F("membership_role").desc(nulls_last=True), "is_guest", "username")


def annotate_activity(users: Sequence[User], collection: Collection, viewer: User) -> int:
    """Set each user's `activity` to their `UserActivity` in the recordings that `viewer` can see.

    Return the number of recordings that are still being counted.
    """
    activity = compute_team_activity(get_visible_recordings(collection, viewer), users)
    for user in users:
        user.activity = activity.by_user_id[user.pk]  # type: ignore[attr-defined]
    return activity.pending_count


def search_accounts(name: str = "") -> QuerySet[User]:
    accounts = _filter_by_name(User.objects.filter(is_active=True), name)
    return accounts.order_by("-is_superuser", "username")


def _filter_by_name(users: QuerySet[User], name: str) -> QuerySet[User]:
    if not (name := name.strip()):
        return users
    # Guests and deleted accounts are inactive, and their generated usernames must not match.
    return users.filter(username__regex=build_case_insensitive_pattern(name), is_active=True)


def has_higher_rank(actor: User, other: User, collection: Collection) -> bool:
    """Return whether `actor` is at least a reviewer and has a higher role than `other`.

    A block does not lower the rank, or reviewers could unblock one another.
    """
    roles = dict(collection.memberships.filter(user__in=[actor, other]).values_list("user", "role"))
    actor_rank, other_rank = (
        SITE_ADMIN_RANK if user.is_superuser else roles.get(user.pk, NO_ROLE)
        for user in (actor, other)
    )
    return actor_rank >= Role.REVIEWER and actor_rank > other_rank


def can_view_user(viewer: User | None, user: User) -> bool:
    """Return whether `viewer` is `user`, shares a collection with them, or can see their work."""
    if viewer and (viewer == user or viewer.is_superuser):
        return True
    reviewed_collections = get_collections_with_role(viewer, Role.REVIEWER)
    joined_collections = get_collections_with_role(viewer, Role.LISTENER)
    return (
        user.changes.filter(recording__collection__in=get_member_collections(viewer)).exists()
        or user.edits.filter(recording__collection__in=reviewed_collections).exists()
        or user.comments.filter(recording__collection__in=reviewed_collections).exists()
        or user.chapter_revisions.filter(
            chapter__recording__collection__in=reviewed_collections
        ).exists()
        or user.claims.filter(recording__collection__in=reviewed_collections).exists()
        or user.memberships.filter(collection__in=joined_collections).exists()
    )
