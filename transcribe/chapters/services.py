"""Writing chapters."""

import unicodedata
import uuid
from dataclasses import asdict, dataclass, replace

from transcribe.accounts.models import User
from transcribe.chapters.models import Chapter, ChapterContent
from transcribe.chapters.selectors import (
    find_chapter_end,
    get_chapters_last_changed_by,
    list_chapter_starts,
)
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.visibility import is_member
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.tiers.search_text import build_search_text
from transcribe.tiers.services.editing import normalize_text

MAX_CHAPTER_COUNT = 500
MAX_PENDING_CHAPTER_COUNT = 100


@dataclass(frozen=True)
class Content:
    start: float
    title: str
    synopsis: str = ""
    is_removed: bool = False


@dataclass(frozen=True)
class SaveResult:
    chapter: Chapter
    # Another save came first. `chapter` has its content, and nothing was saved.
    has_conflict: bool = False


def create_chapter(
    recording: Recording, author: User, content: Content, key: uuid.UUID | None = None
) -> SaveResult:
    """Add a chapter, which is pending unless `author` is a member of the collection.

    A repeated `key` continues that chapter as a change to its first version.
    """
    key = key or uuid.uuid4()
    with open_change_writer(recording.pk) as writer:
        recording = writer.recording
        if recording.chapters.filter(key=key).exclude(creator=author).exists():
            # A guest whose first response was lost has no session, and returns as another guest.
            key = uuid.uuid5(key, str(author.pk))
        if existing := recording.chapters.filter(key=key).first():
            return _save_content(recording, existing, author, content, base_version=1)
        chapter = Chapter(
            recording=recording,
            creator=author,
            key=key,
            is_pending=not is_member(recording.collection, author),
            checked_spans=recording.restricted,
        )
        return _save_content(recording, chapter, author, content, base_version=0)


def update_chapter(
    chapter: Chapter, author: User, content: Content, base_version: int
) -> SaveResult:
    """Replace the content if its version is still `base_version`. A repeat changes nothing."""
    with open_change_writer(chapter.recording_id) as writer:
        chapter.refresh_from_db()
        return _save_content(writer.recording, chapter, author, content, base_version)


def approve_chapter(chapter: Chapter, base_version: int) -> SaveResult:
    """Make a pending chapter public, unless it has changed since the reviewer read it."""
    with open_change_writer(chapter.recording_id) as writer:
        chapter.refresh_from_db()
        if chapter.version != base_version:
            return SaveResult(chapter, has_conflict=True)
        if chapter.is_pending:
            _check_chapter_count(writer.recording, is_pending=False)
            chapter.is_pending = False
            chapter.save(update_fields=["is_pending"])
    return SaveResult(chapter)


def revert_user_chapters(author: User, collection: Collection, reviewer: User | None) -> int:
    """Return each chapter that `author` changed last to its last version by another user.

    A chapter without such a version is deleted. The result is the number of chapters.
    """
    chapters = list(get_chapters_last_changed_by(author, collection))
    for chapter in chapters:
        with open_change_writer(chapter.recording_id):
            version = chapter.version
            chapter.refresh_from_db()
            if chapter.version == version:
                earlier = chapter.revisions.exclude(author=author).first()
                deleted = replace(get_content(chapter), is_removed=True)
                _write_revision(chapter, reviewer, get_content(earlier) if earlier else deleted)
    return len(chapters)


def update_restricted_chapters(recording: Recording) -> None:
    """Hide the chapters that a new restriction overlaps, and show those of a lifted one.

    Each chapter is compared with a restriction once, so adding or moving other chapters never
    reveals it, and a chapter that was written with the passage already silent stays visible.
    """
    spans = recording.restricted
    for chapter in recording.chapters.prefetch_related("revisions"):
        chapter.hiding_spans = [span for span in chapter.hiding_spans if span in spans]
        if new_spans := [span for span in spans if span not in chapter.checked_spans]:
            other_starts = list_chapter_starts(recording, excluded=chapter)
            # The history shows the texts that the chapter had at its earlier positions.
            starts = {revision.start for revision in chapter.revisions.all()}
            chapter.hiding_spans += [
                [span_start, span_end]
                for span_start, span_end in new_spans
                if any(
                    start < span_end
                    and span_start < find_chapter_end(recording, other_starts, start)
                    for start in starts
                )
            ]
        chapter.checked_spans, chapter.is_restricted = spans, bool(chapter.hiding_spans)
        chapter.save(update_fields=["hiding_spans", "checked_spans", "is_restricted"])


def get_content(row: ChapterContent) -> Content:
    return Content(row.start, row.title, row.synopsis, row.is_removed)


def _save_content(
    recording: Recording, chapter: Chapter, author: User, content: Content, base_version: int
) -> SaveResult:
    content = _normalize_content(content)
    if chapter.is_restricted:
        raise ServiceError("This chapter is in a restricted passage.")
    if chapter.pk and get_content(chapter) == content:
        return SaveResult(chapter)
    is_own_proposal = chapter.is_pending and chapter.creator == author
    if not (is_own_proposal or is_member(recording.collection, author)):
        raise ServiceError("Only the collection's team can change this chapter.")
    if chapter.version != base_version:
        return SaveResult(chapter, has_conflict=True)
    if not content.is_removed:
        _check_start(recording, content.start)
        if not chapter.pk or chapter.is_removed:
            _check_chapter_count(recording, chapter.is_pending)
    _write_revision(chapter, author, content)
    return SaveResult(chapter)


def _normalize_content(content: Content) -> Content:
    return replace(
        content,
        start=round(content.start, 3),
        title=normalize_text(content.title),
        synopsis=unicodedata.normalize("NFC", "\n".join(content.synopsis.strip().splitlines())),
    )


def _check_start(recording: Recording, start: float) -> None:
    if start >= recording.duration:
        raise ServiceError("The chapter must start within the recording.")
    if any(span_start <= start < span_end for span_start, span_end in recording.restricted):
        raise ServiceError("A chapter cannot start in a restricted passage.")


def _check_chapter_count(recording: Recording, is_pending: bool) -> None:
    # Counted separately, so that the public cannot use up the limit of the members.
    count = recording.chapters.filter(is_removed=False, is_pending=is_pending).count()
    if is_pending and count >= MAX_PENDING_CHAPTER_COUNT:
        raise ServiceError("Too many chapters of this recording are waiting for a reviewer.")
    if count >= MAX_CHAPTER_COUNT:
        raise ServiceError("A recording may have %(limit)d chapters.", limit=MAX_CHAPTER_COUNT)


def _write_revision(chapter: Chapter, author: User | None, content: Content) -> None:
    chapter.start, chapter.title = content.start, content.title
    chapter.synopsis, chapter.is_removed = content.synopsis, content.is_removed
    chapter.search_text = build_search_text(normalize_text(f"{content.title} {content.synopsis}"))
    chapter.version += 1
    chapter.save()
    chapter.revisions.create(author=author, version=chapter.version, **asdict(content))


def transfer_chapters(guest: User, user: User) -> None:
    """Make `user` the author of the chapters of `guest`. They stay pending."""
    guest.created_chapters.update(creator=user)
    guest.chapter_revisions.update(author=user)
