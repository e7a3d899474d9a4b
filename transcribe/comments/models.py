from django.conf import settings
from django.db import models

from transcribe.corpus.models.recording import Recording

MAX_TEXT_LENGTH = 2000


class Comment(models.Model):
    """A comment on a time range, or a reply to one. A comment with its replies is a thread.

    It refers to the audio and stores no transcript text, so edits, splits and joins leave it valid.
    """

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="comments")
    # The thread's first comment. Null in that comment itself.
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="replies")
    # In seconds. A reply has the range of its parent.
    start = models.FloatField()
    end = models.FloatField()
    # Empty in a deleted comment that remains for its replies.
    text = models.TextField(blank=True)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="comments"
    )
    # The idempotency key of the request that created it.
    key = models.UUIDField()
    created = models.DateTimeField(auto_now_add=True)
    # Only a thread's first comment is resolved.
    is_resolved = models.BooleanField(default=False)
    # The range overlaps a restricted passage, so the comment may not be shown.
    is_restricted = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["recording", "key"], name="one_comment_key")]

    def __str__(self) -> str:
        return self.text

    @property
    def thread(self) -> Comment:
        """The first comment of this one's thread."""
        return self.parent or self
