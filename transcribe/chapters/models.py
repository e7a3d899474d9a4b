"""Chapters and their history. Every write holds the recording's lock (`open_change_writer`)."""

from django.conf import settings
from django.db import models

from transcribe.corpus.models.recording import Recording

MAX_TITLE_LENGTH = 200
MAX_SYNOPSIS_LENGTH = 3000


class ChapterContent(models.Model):
    # In seconds. A chapter ends where the next one starts.
    start = models.FloatField()
    title = models.CharField(max_length=MAX_TITLE_LENGTH)
    synopsis = models.TextField(blank=True)
    is_removed = models.BooleanField(default=False)
    # The number of the revision, from 1.
    version = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title


class Chapter(ChapterContent):
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="chapters")
    creator = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="created_chapters"
    )
    # The idempotency key of the request that created it.
    key = models.UUIDField()
    # A user who is not a member wrote it, and no reviewer has approved it.
    is_pending = models.BooleanField(default=False)
    # The result of `build_search_text` for the title and the synopsis.
    search_text = models.TextField()
    # `Recording.restricted` when the chapter was last compared with it, and the spans that hide it.
    checked_spans = models.JSONField(default=list)
    hiding_spans = models.JSONField(default=list)
    # `hiding_spans` is not empty, so neither the chapter nor its revisions may be shown.
    is_restricted = models.BooleanField(default=False)

    class Meta:
        ordering = ["start", "pk"]
        constraints = [models.UniqueConstraint(fields=["recording", "key"], name="one_chapter_key")]


class ChapterRevision(ChapterContent):
    """A chapter's content after one save."""

    chapter = models.ForeignKey(Chapter, models.CASCADE, related_name="revisions")
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="chapter_revisions"
    )
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-version"]
