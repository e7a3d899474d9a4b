"""Which recordings a user may see.

A member sees every recording of the collection, and only an admin a withdrawn one. Any other user
sees no embargoed recording. They see the published ones of a public collection, and also, if its
visibility lets them correct, the unlocked ones that are in progress.

`is_recording_visible` and `get_all_visible_recordings` implement this rule for one loaded row and
in SQL, and must agree.
"""

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from transcribe.accounts.models import Role, User
from transcribe.corpus.models.collection import Collection, Membership, Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment, Speaker
from transcribe.corpus.selectors.roles import (
    CollectionAccess,
    get_collection_access,
    get_collections_with_role,
)


def is_member(collection: Collection, user: User | None) -> bool:
    """Return whether `user` has an assigned role, not just the one that the visibility grants."""
    return get_collection_access(collection, user).is_member


def is_recording_visible(recording: Recording, access: CollectionAccess) -> bool:
    if recording.withdrawn:
        return access.role >= Role.ADMIN
    if access.is_member:
        return True
    if recording.is_embargoed:
        return False
    if recording.status == Recording.Status.PUBLISHED:
        return access.role >= Role.LISTENER
    is_open = recording.status == Recording.Status.IN_PROGRESS and not recording.locked
    return is_open and access.role >= Role.VOLUNTEER


def get_visible_recordings(
    collection: Collection, user: User | None, *, include_withdrawn: bool = False
) -> QuerySet[Recording]:
    """Return the recordings of `collection` that `user` may see.

    With `include_withdrawn`, an admin gets the withdrawn ones too.
    """
    recordings = get_all_visible_recordings(user, include_withdrawn=include_withdrawn)
    return recordings.filter(collection=collection)


def get_all_visible_recordings(
    user: User | None, *, include_withdrawn: bool = False
) -> QuerySet[Recording]:
    """Return the result of `get_visible_recordings` for every collection."""
    is_retained = Q(withdrawn=False)
    if include_withdrawn:
        is_retained |= Q(collection__in=get_collections_with_role(user, Role.ADMIN))
    has_account = user is not None and not user.is_guest
    blocks = Membership.objects.filter(user=user.pk if user else 0, blocked=True)
    is_public = _build_public_filter(
        _get_correctable_collections(has_account).exclude(pk__in=blocks.values("collection"))
    )
    is_visible = is_public | Q(collection__in=get_member_collections(user))
    return Recording.objects.filter(is_retained, is_visible)


def get_public_recordings(collection: Collection) -> QuerySet[Recording]:
    """Return the recordings that an account without a membership may see."""
    is_public = _build_public_filter(_get_correctable_collections(has_account=True))
    return collection.recordings.filter(is_public, withdrawn=False)


def get_member_collections(user: User | None) -> QuerySet[Collection]:
    """Return the collections for which `is_member` is true."""
    if user is None or user.is_guest:
        return Collection.objects.none()
    if user.is_superuser:
        return Collection.objects.all()
    memberships = user.memberships.filter(role__gte=Role.LISTENER)
    return Collection.objects.filter(pk__in=memberships.values("collection"))


def get_visible_speakers(user: User | None) -> QuerySet[Speaker]:
    """Return a member's collections' speakers, and those who speak in a visible recording."""
    segments = Segment.objects.filter(
        speaker=OuterRef("pk"), removed=False, recording__in=get_all_visible_recordings(user)
    )
    return Speaker.objects.filter(Q(collection__in=get_member_collections(user)) | Exists(segments))


def _get_correctable_collections(has_account: bool) -> QuerySet[Collection]:
    visibilities = [Visibility.ANYONE, Visibility.ACCOUNTS] if has_account else [Visibility.ANYONE]
    return Collection.objects.filter(visibility__in=visibilities)


def _build_public_filter(correctable_collections: QuerySet[Collection]) -> Q:
    public_collections = Collection.objects.exclude(visibility=Visibility.PRIVATE)
    is_published = Q(collection__in=public_collections, status=Recording.Status.PUBLISHED)
    is_open = Q(
        collection__in=correctable_collections, status=Recording.Status.IN_PROGRESS, locked=False
    )
    has_no_embargo = Q(embargo_until=None) | Q(embargo_until__lte=timezone.localdate())
    return (is_published | is_open) & has_no_embargo
