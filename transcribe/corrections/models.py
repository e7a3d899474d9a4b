from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment, Speaker
from transcribe.corrections.fields import VaultChangesField, VaultWordsField


class SubmittedEditManager(models.Manager["Edit"]):
    def get_queryset(self) -> models.QuerySet[Edit]:
        return super().get_queryset().filter(is_imported=False)


class Edit(models.Model):
    """A user's replacement text for a range of words. Saved before verification; never deleted."""

    class State(models.TextChoices):
        PENDING = "pending", _("Being checked")
        ACCEPTED = "accepted", _("Accepted")
        FLAGGED = "flagged", _("Flagged")
        REJECTED = "rejected", _("Rejected")
        CONFLICT = "conflict", _("Conflict")
        DISPUTED = "disputed", _("Sent to a reviewer")
        FAILED = "failed", _("Could not be checked")

    # The submission.
    key = models.UUIDField(unique=True)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="edits"
    )
    recording = models.ForeignKey(Recording, models.PROTECT, related_name="edits")
    # None for speech that is missing between segments, until the edit is applied.
    segment = models.ForeignKey(Segment, models.PROTECT, null=True, related_name="edits")
    # The further segments that the words continue into. Once applied, those that it wrote to.
    next_segment_ids = models.JSONField(default=list, db_default=[])
    speaker = models.ForeignKey(Speaker, models.SET_NULL, null=True, related_name="+")
    base_revision = models.PositiveIntegerField()
    # The replaced words. If there are none, the text goes between `left_id` and `right_id`.
    word_ids = models.JSONField(default=list)
    left_id = models.PositiveIntegerField(null=True)
    right_id = models.PositiveIntegerField(null=True)
    start = models.FloatField()
    end = models.FloatField()
    old_text = models.TextField(blank=True)
    text = models.TextField(blank=True)
    # The respellings that the author supplied, by wordform.
    sounds_like = models.JSONField(default=dict)
    # The author's earlier edit, still pending at submission, that has to be finalized first.
    builds_on = models.ForeignKey("self", models.SET_NULL, null=True, related_name="followers")
    created = models.DateTimeField(auto_now_add=True)

    # The progress of verification.
    queued = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)

    # The outcome.
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    score = models.FloatField(null=True)
    # An `EditProblem`: why the edit was flagged or rejected.
    problem = models.JSONField(null=True)
    # The `EditProblemKind` of the aligner's rejection, even if a reviewer has overturned it.
    rejected_for = models.CharField(max_length=20, blank=True)
    # For a conflict: the text that the transcript has instead.
    current_text = models.TextField(blank=True)
    aligner = models.ForeignKey("training.AlignerVersion", models.SET_NULL, null=True)
    change = models.OneToOneField(Change, models.PROTECT, null=True, related_name="edit")
    settled = models.DateTimeField(null=True)
    # The edit was not applied, and is no longer listed for its author.
    dismissed = models.BooleanField(default=False)
    # The edit is flagged or disputed, and is in the review queue.
    in_review = models.BooleanField(default=False, db_index=True)
    # The other segments that have received its flagged words, through a split or a join.
    moved_segment_ids = models.JSONField(default=list, db_default=[])
    # The user who confirmed a flagged edit or decided a disputed one.
    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    # A reviewer approved the disputed edit, so it is applied regardless of the verdict.
    overturned = models.BooleanField(default=False)
    # Not a submission, but the review queue's item for a segment's flagged imported words.
    is_imported = models.BooleanField(default=False)

    objects = SubmittedEditManager()
    # Includes the rows with `is_imported` set.
    review_items = models.Manager()  # noqa: DJ012

    class Meta:
        indexes = [
            models.Index(fields=["state", "queued"]),
            models.Index(fields=["recording", "author", "state"]),
            models.Index(
                fields=["recording"], condition=models.Q(in_review=True), name="in_review"
            ),
        ]

    def __str__(self) -> str:
        return f"edit {self.pk}"

    @property
    def segment_ids(self) -> list[int]:
        return [self.segment_id, *self.next_segment_ids] if self.segment_id else []

    @property
    def word_edit_id(self) -> int:
        """The value of `Word.edit` in this item's words. Imported words have 0."""
        return 0 if self.is_imported else self.pk


class Operation(models.Model):
    """A user's request to change the boundaries, times or speakers of segments, but no text."""

    class Kind(models.TextChoices):
        SPLIT = "split"
        JOIN = "join"
        ASSIGN = "assign"
        RETIME = "retime"
        REALIGN = "realign"

    class State(models.TextChoices):
        PENDING = "pending"
        APPLIED = "applied"
        # The transcript already had the requested structure.
        UNCHANGED = "unchanged"
        FAILED = "failed"

    key = models.UUIDField(unique=True)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="operations"
    )
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="operations")
    kind = models.CharField(max_length=10, choices=Kind)
    base_revision = models.PositiveIntegerField()
    segment_ids = models.JSONField()
    # Empty for all the words of the segments.
    word_ids = models.JSONField()
    # The span that RETIME requests.
    start = models.FloatField(default=0)
    end = models.FloatField(default=0)

    queued = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    # Why it failed, as `Message.to_json()`.
    error = models.JSONField(null=True)
    change = models.OneToOneField(Change, models.CASCADE, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["state", "queued"])]

    def __str__(self) -> str:
        return f"operation {self.pk}"


class EditDelay(models.Model):
    """Why a pending edit could not be verified. Deleted once the edit is no longer pending."""

    class Cause(models.TextChoices):
        MODEL = "model", _("The server cannot download its speech model. Tell the site's admin.")
        STORAGE = "storage", _("The server cannot read its audio or models. Tell the site's admin.")
        DISK = "disk", _("The server's disk is full. Tell the site's admin.")

    edit = models.OneToOneField(
        "corrections.Edit", models.CASCADE, primary_key=True, related_name="+"
    )
    cause = models.CharField(max_length=10, choices=Cause)
    # The exception's text, for `doslova doctor`. It may name hosts and paths.
    error_message = models.TextField()

    class Meta:
        # The table and its migration belong to the `operations` app, which imports this one.
        app_label = "operating"

    def __str__(self) -> str:
        return f"delay of edit {self.edit_id}"


class Vault(models.Model):
    """The data that a recording's restrictions removed from other tables. No page displays it."""

    recording = models.OneToOneField(Recording, models.CASCADE, related_name="+")
    # Word rows, by segment id.
    words = VaultWordsField(default=dict)
    # A `FieldRedaction` for each row that was overwritten.
    changed = VaultChangesField(default=list)
    # The deleted rows, in Django's JSON serialization format.
    deleted = models.TextField(default="[]")

    class Meta:
        # The table and its migration belong to the `restrictions` app, which imports this one.
        app_label = "restrictions"

    def __str__(self) -> str:
        return f"vault of recording {self.recording_id}"
