"""Reading comments. Restricted ones are excluded here."""

from typing import NamedTuple

from django.db.models import Prefetch, QuerySet

from timedtext.tokenizer import join_occurrences
from transcribe.accounts.models import Role, User
from transcribe.comments.models import Comment
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.roles import get_collections_with_role

MAX_QUOTE_WORD_COUNT = 60
# The duration of a passage that starts outside every segment.
DEFAULT_PASSAGE_SECONDS = 3.0


class Passage(NamedTuple):
    start: float
    end: float


def can_read_all_comments(collection: Collection, user: User | None) -> bool:
    """Return whether an admin made `user` a volunteer. A role that everyone has does not count."""
    return get_collections_with_role(user, Role.VOLUNTEER).filter(pk=collection.pk).exists()


def get_readable_threads(recording: Recording, user: User | None) -> QuerySet[Comment]:
    """Return the first comments of the threads that `user` may read, by start time."""
    threads = _get_threads().filter(recording=recording).order_by("start", "pk")
    threads = threads.prefetch_related("recording__collection")
    if can_read_all_comments(recording.collection, user):
        return threads
    return threads.filter(author=user.pk if user else 0)


def get_collection_threads(collection: Collection, is_resolved: bool) -> QuerySet[Comment]:
    """Return open threads oldest first, or resolved ones newest first. It checks no role."""
    threads = _get_threads().filter(
        recording__collection=collection, recording__withdrawn=False, is_resolved=is_resolved
    )
    return threads.select_related("recording__collection").order_by("-pk" if is_resolved else "pk")


def get_open_threads(collection: Collection) -> QuerySet[Comment]:
    """Return the threads that await a reviewer. It checks no role."""
    return get_collection_threads(collection, is_resolved=False)


def get_comments_by(author: User, collection: Collection) -> QuerySet[Comment]:
    """Return the comments and replies of `author`, restricted ones included."""
    return author.comments.filter(recording__collection=collection).exclude(text="")


def get_user_comments(user: User) -> QuerySet[Comment]:
    return user.comments.filter(is_restricted=False).exclude(text="")


def find_passage_at(recording: Recording, time: float) -> Passage:
    """Return the range of the segment at `time`, which a user has rounded down to a second."""
    segments = recording.segments.filter(removed=False, start__lt=time + 1, end__gt=time)
    segment = segments.order_by("start").last()
    if segment and not recording.is_restricted(segment.start, segment.end):
        return Passage(segment.start, segment.end)
    return Passage(time, time + DEFAULT_PASSAGE_SECONDS)


def build_quote(recording: Recording, start: float, end: float) -> str:
    """Return the current transcript between `start` and `end`, cut to `MAX_QUOTE_WORD_COUNT`."""
    segments = recording.segments.filter(removed=False, start__lt=end, end__gt=start)
    words = [
        word
        for segment in segments.order_by("start")[:MAX_QUOTE_WORD_COUNT]
        for word in segment.words
        if start <= (word.start + word.end) / 2 <= end
    ]
    quote = join_occurrences(word.occurrence for word in words[:MAX_QUOTE_WORD_COUNT])
    return f"{quote} …" if len(words) > MAX_QUOTE_WORD_COUNT else quote


def _get_threads() -> QuerySet[Comment]:
    replies = Prefetch("replies", Comment.objects.select_related("author"))
    threads = Comment.objects.filter(parent=None, is_restricted=False)
    return threads.select_related("author").prefetch_related(replies)
