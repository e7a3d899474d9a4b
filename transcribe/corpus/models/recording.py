from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from transcribe.corpus.models.collection import Collection


class Recording(models.Model):
    class Status(models.TextChoices):
        IN_PROGRESS = "in_progress", _("In progress")
        COMPLETE = "complete", _("Complete")
        SIGNED_OFF = "signed_off", _("Signed off")
        PUBLISHED = "published", _("Published")

    class DatePrecision(models.TextChoices):
        DAY = "day"
        MONTH = "month"
        YEAR = "year"

    collection = models.ForeignKey(Collection, models.PROTECT, related_name="recordings")
    title = models.CharField(_("title"), max_length=300)
    filename = models.CharField(max_length=300)
    # SHA-256 of the original file, which is never modified.
    checksum = models.CharField(max_length=64)
    # The next four fields are names in the file storage.
    original = models.CharField(max_length=300)
    # Empty if the recording was uploaded without a transcript.
    transcript_file = models.CharField(max_length=300, blank=True)
    playback = models.CharField(max_length=300, blank=True)
    peaks = models.CharField(max_length=300, blank=True)
    # In seconds. 0 until the playback copy exists.
    duration = models.FloatField(default=0)
    # The date of recording: the first day of the month or year if `date_precision` is one.
    date = models.DateField(_("date"), null=True, blank=True)
    date_precision = models.CharField(
        max_length=5, choices=DatePrecision, default=DatePrecision.DAY
    )
    source = models.CharField(_("source"), max_length=500, blank=True)
    rights = models.TextField(_("rights"), blank=True)
    # Recording conditions, such as "tape" or "outdoors".
    tags = models.JSONField(default=list, blank=True)
    locked = models.BooleanField(_("locked"), default=False)
    created = models.DateTimeField(auto_now_add=True)

    status = models.CharField(
        _("status"), max_length=12, choices=Status, default=Status.IN_PROGRESS
    )
    status_changed = models.DateTimeField(null=True, blank=True)
    # Null if no user set the status, as when an edit revokes a sign-off.
    status_changed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # The first day on which users without a membership may see the recording.
    embargo_until = models.DateField(_("embargo until"), null=True, blank=True)

    # Only the restrictions app writes these three: the [start, end] seconds of each restricted
    # passage, the name of the playback copy in which they are silenced, and whether the whole
    # recording is hidden.
    restricted = models.JSONField(default=list, blank=True)
    silenced = models.CharField(max_length=300, blank=True)
    withdrawn = models.BooleanField(default=False)

    # Only the change log writes these five, so always save a recording with `update_fields`.
    revision = models.PositiveIntegerField(default=0)
    last_word_id = models.PositiveIntegerField(default=0)
    speech_seconds = models.FloatField(default=0)
    manual_seconds = models.FloatField(default=0)
    # The part of `manual_seconds` that awaits review, and so does not count as checked.
    flagged_seconds = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "checksum"], name="one_copy")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("recording", args=[self.pk])

    @property
    def is_embargoed(self) -> bool:
        return self.embargo_until is not None and timezone.localdate() < self.embargo_until

    @property
    def redacted_playback(self) -> str:
        """The storage name of the only audio that may be served or given to a model."""
        return self.silenced or self.playback

    def is_restricted(self, start: float, end: float) -> bool:
        """Return whether the range from `start` to `end` seconds overlaps a restricted passage."""
        return any(
            start < passage_end and passage_start < end
            for passage_start, passage_end in self.restricted
        )

    @property
    def checked_fraction(self) -> float:
        """The fraction of the speech that is manual and not flagged, from 0 to 1."""
        if self.speech_seconds < 0.001:
            return 0.0
        return round(max(self.manual_seconds - self.flagged_seconds, 0) / self.speech_seconds, 6)


class Split(models.TextChoices):
    TRAIN = "train"
    HELD_OUT = "held_out"
    TEST = "test"


class Stretch(models.Model):
    """A time range with a permanent dataset split. A recording's stretches partition it."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="stretches")
    start = models.FloatField()
    end = models.FloatField()
    split = models.CharField(max_length=10, choices=Split)

    class Meta:
        ordering = ["start"]

    def __str__(self) -> str:
        return f"{self.start:.1f}–{self.end:.1f} {self.split}"


class Overlap(models.Model):
    """A time range in which speaker detection found two people talking at once."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="overlaps")
    start = models.FloatField()
    end = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["recording", "start"])]

    def __str__(self) -> str:
        return f"{self.start:.1f}–{self.end:.1f}"


class Bookmark(models.Model):
    """A user's last playback position in a recording, in seconds."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="bookmarks")
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="bookmarks")
    position = models.FloatField()
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "recording"], name="one_bookmark")]

    def __str__(self) -> str:
        return f"{self.user} at {self.position:.0f} s"
