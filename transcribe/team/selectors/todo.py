"""The list of what needs doing in a collection."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.db import models
from django.db.models import Count, F, Min, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from transcribe.accounts.models import Role, User
from transcribe.chapters.selectors import get_pending_chapters
from transcribe.comments.selectors import can_read_all_comments, get_open_threads
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.roles import get_effective_role
from transcribe.corpus.selectors.visibility import get_visible_recordings
from transcribe.corrections.models import Edit
from transcribe.team.selectors.claims import get_active_claims

MAX_ITEM_COUNT = 10
# A recording with less unchecked speech than this is fully checked, but for float error.
TOLERANCE_SECONDS = 0.001


class TodoKind(models.TextChoices):
    OWN = "own", _("Your recordings")
    SIGN_OFF = "sign_off", _("Recordings waiting for sign-off")
    CHAPTERS = "chapters", _("Chapters waiting for approval")
    QUESTIONS = "questions", _("Open comments and questions")
    FLAGGED = "flagged", _("Edits waiting for a second listener")
    UNCLAIMED = "unclaimed", _("Unfinished recordings that nobody has claimed")
    UNCERTAIN = "doubtful", _("Doubtful passages")


class TodoItem(NamedTuple):
    recording: Recording
    # For chapters, comments, edits and words: their number, and the first one's start in seconds.
    occurrence_count: int | None = None
    start: float | None = None


class TodoSection(NamedTuple):
    kind: TodoKind
    recording_count: int
    # The first MAX_ITEM_COUNT.
    items: list[TodoItem]

    @property
    def hidden_count(self) -> int:
        return self.recording_count - len(self.items)


def list_todo_sections(collection: Collection, user: User | None) -> list[TodoSection]:
    """Return the non-empty sections that `user`, who is at least a volunteer, can act on."""
    is_reviewer = get_effective_role(collection, user) >= Role.REVIEWER
    has_account = user is not None and not user.is_guest
    recordings = get_visible_recordings(collection, user).filter(revision__gt=0)
    editable = recordings if is_reviewer else recordings.filter(locked=False)
    claims = get_active_claims().filter(recording__collection=collection)
    unfinished = _filter_unfinished(editable)

    sections = []
    if has_account:
        own = recordings.filter(claims__in=claims.filter(user=user)).order_by("claims")
        sections.append(_build_section(TodoKind.OWN, own))
    if is_reviewer:
        complete = recordings.filter(status=Recording.Status.COMPLETE)
        sections.append(
            _build_section(TodoKind.SIGN_OFF, complete.order_by("status_changed", "pk"))
        )
        chapters = get_pending_chapters(collection)
        sections.append(_build_grouped_section(TodoKind.CHAPTERS, recordings, chapters))
    if can_read_all_comments(collection, user):
        threads = get_open_threads(collection)
        sections.append(_build_grouped_section(TodoKind.QUESTIONS, recordings, threads))
    # A guest's confirmation clears no flag, and only a reviewer decides a dispute.
    if has_account:
        edits = Edit.review_items.filter(in_review=True).exclude(author=user)
        edits = edits if is_reviewer else edits.filter(state=Edit.State.FLAGGED)
        sections.append(_build_grouped_section(TodoKind.FLAGGED, editable, edits))
    unclaimed = unfinished.exclude(pk__in=claims.values("recording"))
    sections.append(_build_section(TodoKind.UNCLAIMED, unclaimed))
    # Another user's recording is left to them.
    other_claims = claims.exclude(user=user) if user else claims
    uncertain = (
        unfinished.exclude(pk__in=other_claims.values("recording"))
        .filter(summary__uncertain_word_count__gt=0)
        .select_related("summary")
        .order_by("-summary__uncertain_word_count", "pk")
    )
    sections.append(_build_section(TodoKind.UNCERTAIN, uncertain, _build_uncertain_item))
    return [section for section in sections if section.items]


def _filter_unfinished(recordings: QuerySet[Recording]) -> QuerySet[Recording]:
    """Keep the recordings that are in progress, sorted by their unchecked seconds.

    The upgrade from release 0.1.0 publishes drafts too, and leaves `status_changed` null.
    """
    unchecked = F("speech_seconds") - F("manual_seconds") + F("flagged_seconds")
    is_published_draft = Q(
        status=Recording.Status.PUBLISHED, status_changed=None, unchecked__gt=TOLERANCE_SECONDS
    )
    is_in_progress = Q(status=Recording.Status.IN_PROGRESS)
    unfinished = recordings.alias(unchecked=unchecked).filter(is_in_progress | is_published_draft)
    return unfinished.order_by(unchecked, "pk")


def _build_section(
    kind: TodoKind,
    recordings: QuerySet[Recording],
    build_item: Callable[[Recording], TodoItem] = TodoItem,
) -> TodoSection:
    return TodoSection(kind, recordings.count(), list(map(build_item, recordings[:MAX_ITEM_COUNT])))


def _build_uncertain_item(recording: Recording) -> TodoItem:
    summary = recording.summary
    return TodoItem(recording, summary.uncertain_word_count, summary.first_uncertain_start)


def _build_grouped_section(
    kind: TodoKind, recordings: QuerySet[Recording], rows: QuerySet[Any]
) -> TodoSection:
    """Group `rows`, which have `recording` and `start`, by recording, the oldest row's first."""
    groups = list(
        rows.filter(recording__in=recordings)
        .prefetch_related(None)
        .values_list("recording")
        .annotate(Count("pk"), Min("start"))
        .alias(oldest_id=Min("pk"))
        .order_by("oldest_id")
    )
    listed_groups = groups[:MAX_ITEM_COUNT]
    recordings_by_id = Recording.objects.in_bulk([pk for pk, _count, _start in listed_groups])
    items = [TodoItem(recordings_by_id[pk], count, start) for pk, count, start in listed_groups]
    return TodoSection(kind, len(groups), items)
