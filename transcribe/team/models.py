from django.conf import settings
from django.db import models

from transcribe.corpus.models.recording import Recording


class Claim(models.Model):
    """A statement that `user` works on `recording`. It grants nothing, and excludes no one."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="claims")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="claims")
    # Null if `user` made the claim.
    assigned_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["recording", "user"], name="one_claim")]

    def __str__(self) -> str:
        return f"claim of recording {self.recording_id}"


class RecordingSummary(models.Model):
    """Cached counts of a recording's words. It is stale if the recording has another revision."""

    recording = models.OneToOneField(
        Recording, models.CASCADE, primary_key=True, related_name="summary"
    )
    revision = models.PositiveIntegerField()
    # Of automatic words with a low confidence: their number, and the first one's start in seconds.
    uncertain_word_count = models.PositiveIntegerField()
    first_uncertain_start = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"summary of recording {self.recording_id}"


class CheckedTime(models.Model):
    """The part of a recording's checked speech that `author` typed or confirmed on `day`.

    A summary's rows add up to the recording's `manual_seconds` minus its `flagged_seconds`.
    """

    summary = models.ForeignKey(RecordingSummary, models.CASCADE, related_name="checked_times")
    # Null for imported text.
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="checked_times"
    )
    day = models.DateField()
    seconds = models.FloatField()

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s on {self.day}"
