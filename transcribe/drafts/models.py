from django.conf import settings
from django.db import models

from transcribe.corpus.models.recording import Recording
from transcribe.corpus.word_rows import REDACTED_TEXT


class Draft(models.Model):
    """One author's unsaved text of one segment.

    Only the browser tab that created a key writes text under it; any other tab writes under a new
    key and deletes the version that it read. The highest version wins, and a deletion wins a tie,
    so requests may be repeated and may arrive in any order. A deleted draft remains as a tombstone.
    """

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="drafts")
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="drafts")
    key = models.UUIDField()
    version = models.PositiveBigIntegerField()
    text = models.TextField(blank=True)
    # Opaque to the server. Empty in a tombstone, and REDACTED_TEXT while restricted.
    editor_state = models.TextField(blank=True)
    # [start, end] pairs in seconds. A restriction that overlaps any of them applies to the draft.
    time_ranges = models.JSONField(default=list)
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["author", "recording", "key"], name="unique_draft_key")
        ]

    def __str__(self) -> str:
        return f"draft {self.key} version {self.version}"

    @property
    def is_deleted(self) -> bool:
        return not self.editor_state

    @property
    def is_redacted(self) -> bool:
        return self.editor_state == REDACTED_TEXT

    def supersedes(self, other: Draft) -> bool:
        return (self.version, self.is_deleted) > (other.version, other.is_deleted)
