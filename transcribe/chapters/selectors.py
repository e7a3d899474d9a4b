"""Reading and searching chapters. Restricted ones are excluded here."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet

from transcribe.accounts.models import Role, User
from transcribe.chapters.models import Chapter, ChapterRevision
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.roles import get_collection_access
from transcribe.tiers.search_text import build_search_filter


@dataclass(frozen=True)
class PublicChapter:
    id: int
    start: float
    end: float
    title: str
    synopsis: str


def list_chapters(recording: Recording) -> list[PublicChapter]:
    """Return, by start time, the chapters that any listener of `recording` may read."""
    chapters = list(_get_approved_chapters().filter(recording=recording))
    # A restricted chapter still ends the previous one.
    starts = [chapter.start for chapter in chapters]
    return [
        PublicChapter(
            id=chapter.pk,
            start=chapter.start,
            end=find_chapter_end(recording, starts, chapter.start),
            title=chapter.title,
            synopsis=chapter.synopsis,
        )
        for chapter in chapters
        if not chapter.is_restricted
    ]


def list_chapter_starts(recording: Recording, excluded: Chapter) -> list[float]:
    chapters = _get_approved_chapters().filter(recording=recording).exclude(pk=excluded.pk)
    return list(chapters.values_list("start", flat=True))


def find_chapter_end(recording: Recording, sorted_starts: Sequence[float], start: float) -> float:
    index = bisect_right(sorted_starts, start)
    return sorted_starts[index] if index < len(sorted_starts) else recording.duration


def get_readable_chapters(recording: Recording, user: User | None) -> QuerySet[Chapter]:
    """Return the chapters that `user` may read in the editor. Members also get deleted ones."""
    chapters = recording.chapters.filter(is_restricted=False)
    access = get_collection_access(recording.collection, user)
    if access.role >= Role.REVIEWER:
        return chapters
    is_readable = Q(is_pending=False) if access.is_member else Q(is_pending=False, is_removed=False)
    return chapters.filter(is_readable | Q(is_pending=True, creator=user.pk if user else 0))


def get_pending_chapters(collection: Collection) -> QuerySet[Chapter]:
    """Return the non-members' chapters that await a reviewer."""
    return Chapter.objects.filter(
        recording__collection=collection, is_pending=True, is_removed=False, is_restricted=False
    )


def get_user_chapter_revisions(user: User) -> QuerySet[ChapterRevision]:
    return user.chapter_revisions.filter(chapter__is_restricted=False)


def get_chapters_last_changed_by(author: User, collection: Collection) -> QuerySet[Chapter]:
    """Return the chapters whose latest revision `author` saved, restricted ones included."""
    return Chapter.objects.filter(
        recording__collection=collection, revisions__author=author, revisions__version=F("version")
    )


def search_chapters(recordings: QuerySet[Recording], query: str) -> QuerySet[Chapter]:
    """Return the chapters that contain each word and each quoted phrase of `query`.

    The caller must include only `recordings` that the user may open.
    """
    chapters = _get_approved_chapters().filter(
        build_search_filter(query), recording__in=recordings, is_restricted=False
    )
    return chapters.select_related("recording__collection").order_by("recording", "start", "pk")


def _get_approved_chapters() -> QuerySet[Chapter]:
    return Chapter.objects.filter(is_removed=False, is_pending=False)
