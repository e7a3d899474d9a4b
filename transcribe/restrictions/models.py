from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from transcribe.corpus.models.recording import Recording


class Restriction(models.Model):
    """A restricted time span of a recording. Lifting the restriction deletes the row."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="restrictions")
    start = models.FloatField()
    end = models.FloatField()
    # The restriction withdraws the entire recording.
    whole = models.BooleanField(default=False)
    reason = models.CharField(_("reason"), max_length=500, blank=True)
    # The day, in UTC, at whose start the scheduler lifts the restriction. Null for never.
    ends_on = models.DateField(null=True, blank=True)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["start", "pk"]

    def __str__(self) -> str:
        return f"restriction {self.pk}"
