"""Access checks for comments, shared by the pages and the API."""

from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.translation import gettext as _

from transcribe.accounts.current_user import get_current_user, get_or_create_current_user
from transcribe.accounts.models import Role, User
from transcribe.comments.models import Comment
from transcribe.comments.selectors import can_read_all_comments
from transcribe.corpus.blocks import get_block_reason, is_ip_blocked
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.permissions import (
    MAX_PRIMARY_KEY,
    build_not_found_error,
    get_authorized_recording,
    get_request_access,
    require_role,
)


@dataclass(frozen=True)
class Viewer:
    """What the current user may see of, and do with, one collection's comments."""

    user: User | None
    can_read_all: bool
    is_reviewer: bool

    def is_author(self, comment: Comment) -> bool:
        return self.user is not None and comment.author_id == self.user.pk

    def can_delete(self, comment: Comment) -> bool:
        return bool(comment.text) and (self.is_reviewer or self.is_author(comment))

    def format_author(self, comment: Comment) -> str:
        if self.is_author(comment):
            return _("You")
        # The public does not see the names of members.
        return str(comment.author or "") if self.can_read_all else _("The collection's team")


def get_viewer(request: HttpRequest, collection: Collection) -> Viewer:
    user = get_current_user(request)
    is_reviewer = get_request_access(request, collection).role >= Role.REVIEWER
    return Viewer(user, can_read_all_comments(collection, user), is_reviewer)


def get_authorized_comment(
    request: HttpRequest, pk: int, required_role: Role = Role.LISTENER
) -> Comment:
    """Return the comment if the user has `required_role` and may read its thread."""
    comments = Comment.objects.filter(pk=min(pk, MAX_PRIMARY_KEY), is_restricted=False)
    if (comment := comments.select_related("parent").first()) is None:
        raise build_not_found_error(request)
    comment.recording = get_authorized_recording(request, comment.recording_id, required_role)
    viewer = get_viewer(request, comment.recording.collection)
    if not (viewer.can_read_all or viewer.is_author(comment.thread)):
        raise build_not_found_error(request)
    return comment


def get_deletable_comment(request: HttpRequest, pk: int) -> Comment:
    """Return the comment if the user is its author or a reviewer."""
    comment = get_authorized_comment(request, pk)
    collection = comment.recording.collection
    if not get_viewer(request, collection).is_author(comment):
        require_role(request, collection, Role.REVIEWER)
    return comment


def get_comment_denial_reason(request: HttpRequest, collection: Collection) -> str:
    """Return why the client may not write comments in `collection`, or "" if it may."""
    if not request.user.is_authenticated and is_ip_blocked(request, collection):
        return _("Comments without an account are blocked for your network address.")
    return get_block_reason(request, collection)


def get_or_create_comment_author(request: HttpRequest, collection: Collection) -> User:
    """Return the author of a new comment, or raise if they are blocked in `collection`."""
    if reason := get_comment_denial_reason(request, collection):
        raise PermissionDenied(reason)
    return get_or_create_current_user(request)
