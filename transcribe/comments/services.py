"""Writing, resolving and deleting comments."""

import unicodedata
import uuid
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from transcribe.accounts.models import Role, User
from transcribe.comments.models import Comment
from transcribe.comments.selectors import can_read_all_comments
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.roles import get_effective_role
from transcribe.corpus.services.change_log import open_change_writer

MAX_COMMENT_COUNT = 2000
# For a user who is not one of the collection's volunteers. Guests are counted by IP address.
MAX_PUBLIC_COMMENTS_PER_HOUR = 30


def create_comment(
    recording: Recording,
    author: User,
    text: str,
    start: float,
    end: float,
    key: uuid.UUID | None = None,
    parent: Comment | None = None,
) -> Comment:
    """Add a comment. Repeating a call with the same `key` and `text` returns the first result."""
    text = unicodedata.normalize("NFC", "\n".join(text.strip().splitlines()))
    key = key or uuid.uuid4()
    with open_change_writer(recording.pk) as writer:
        recording = writer.recording
        if not start < min(end, recording.duration):
            raise ServiceError("The passage must start before it ends, and within the recording.")
        if recording.is_restricted(start, end):
            raise ServiceError("This passage is restricted, so it cannot have comments.")
        if existing := recording.comments.filter(key=key).first():
            if (existing.author, existing.text) == (author, text):
                return existing
            # The text was changed after a response was lost, so it is a further comment.
            key = uuid.uuid5(existing.key, f"{author.pk}:{text}")
            if existing := recording.comments.filter(key=key).first():
                return existing
        if parent and not Comment.objects.filter(pk=parent.pk).exists():
            raise ServiceError("This comment has been deleted.")
        _check_limits(recording, author)
        return recording.comments.create(
            parent=parent,
            author=author,
            text=text,
            start=start,
            end=min(end, recording.duration),
            key=key,
        )


def create_reply(thread: Comment, author: User, text: str, key: uuid.UUID | None = None) -> Comment:
    """Add a reply. Unless `author` is a reviewer, it reopens a resolved thread."""
    reply = create_comment(thread.recording, author, text, thread.start, thread.end, key, thread)
    if get_effective_role(thread.recording.collection, author) < Role.REVIEWER:
        set_thread_resolved(thread, is_resolved=False)
    return reply


def set_thread_resolved(thread: Comment, is_resolved: bool) -> None:
    thread.is_resolved = is_resolved
    Comment.objects.filter(pk=thread.pk).update(is_resolved=is_resolved)


def delete_comments(comments: QuerySet[Comment]) -> None:
    """Erase `comments`. One that has other replies remains without its text."""
    for recording_id in set(comments.values_list("recording", flat=True)):
        with open_change_writer(recording_id):
            selected = comments.filter(recording=recording_id)
            selected.exclude(parent=None).delete()
            selected.update(text="")
            Comment.objects.filter(recording=recording_id, text="", replies=None).delete()


def _check_limits(recording: Recording, author: User) -> None:
    if recording.comments.count() >= MAX_COMMENT_COUNT:
        raise ServiceError("A recording may have %(limit)d comments.", limit=MAX_COMMENT_COUNT)
    if can_read_all_comments(recording.collection, author):
        return
    is_same_author = Q(author__address=author.address) if author.address else Q(author=author)
    recent_comments = Comment.objects.filter(
        is_same_author, created__gt=timezone.now() - timedelta(hours=1)
    )
    if recent_comments.count() >= MAX_PUBLIC_COMMENTS_PER_HOUR:
        raise ServiceError(
            "You can leave %(limit)d comments an hour. Try again later.",
            limit=MAX_PUBLIC_COMMENTS_PER_HOUR,
        )
