from typing import Any

from django.conf import settings
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from timedtext.exceptions import Message
from transcribe.core.exceptions import translate_message
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording


class JobStep(models.TextChoices):
    COPY = "copy", _("Reading the audio")
    DOWNLOAD = "download", _("Downloading the speech recogniser")
    DRAFT = "draft", _("Drafting")
    RESCORE = "rescore", _("Checking the draft against the dictionary")
    SEGMENT = "cut", _("Finding the pauses")
    BOOTSTRAP = "starter", _("Preparing the first model for this language")
    ALIGN = "align", _("Aligning the text with the audio")
    TRAIN = "train", _("Training the aligner")
    TRAIN_LANGUAGE_MODEL = "words", _("Learning the words")
    FINETUNE = "tune", _("Fine-tuning Whisper")
    EVALUATE = "exam", _("Testing on held-out speech")
    UNPACK = "unpack", _("Trying the imported model")
    MFA = "mfa", _("Preparing the MFA model")
    RETIME = "retime", _("Taking the times from MFA")
    DIARIZE = "diarize", _("Telling the speakers apart")
    VIDEO = "video", _("Preparing the video")
    FREEZE = "freeze", _("Cutting the clips")
    RANK = "rank", _("Scoring the systems")


class Job(models.Model):
    class Kind(models.TextChoices):
        IMPORT = "import", _("Import")
        ALIGN = "align", _("Alignment")
        BOOTSTRAP = "starter", _("First model")
        TRAIN = "train", _("Retraining")
        SELF_TRAIN = "selftrain", _("Fitting the check to this collection")
        REDRAFT = "redraft", _("New draft")
        UNPACK = "unpack", _("Imported model")
        MFA = "mfa", _("MFA model")
        RETIME = "retime", _("Times from MFA")
        DIARIZE = "diarize", _("Speaker detection")
        VIDEO = "video", _("Video")
        LETTER_TABLE = "letters", _("New letter table")
        REALIGN = "realign", _("Realignment")
        FREEZE = "freeze", _("Freezing a test set")
        RANK = "rank", _("Scoring a test set")
        SUBMIT_DRAFT = "submit", _("Collecting Doslova's draft")

    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting its turn")
        PAUSED = "paused", _("Paused")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    UNFINISHED = (State.QUEUED, State.PAUSED, State.RUNNING)
    # These take seconds, and a user waits for them, so they do not queue behind the other kinds.
    SHORT_KINDS = (Kind.FREEZE, Kind.RANK, Kind.SUBMIT_DRAFT)

    kind = models.CharField(max_length=10, choices=Kind)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="jobs")
    recording = models.ForeignKey(Recording, models.CASCADE, null=True, related_name="jobs")
    requested_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    options = models.JSONField(default=dict)
    # The queue order: the job with the lowest position runs first.
    position = models.FloatField()
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    step = models.CharField(max_length=10, choices=JobStep, blank=True)
    step_started = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    # The result, with one line per trained model, or the error message.
    message = models.TextField(blank=True)
    # `message` as `Message.to_json()`, for translation. Null in rows from release 0.1.0.
    message_data = models.JSONField(null=True)
    # Incremented on each start. A process whose value is stale can no longer update the row.
    runs = models.PositiveIntegerField(default=0)
    process = models.CharField(max_length=220, blank=True)
    crashes = models.PositiveSmallIntegerField(default=0)
    heartbeat = models.DateTimeField(null=True)
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["position", "pk"]
        indexes = [models.Index(fields=["state", "position"])]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def status(self) -> str:
        """The current step, result or state, as one translated line."""
        if self.state == self.State.RUNNING and self.step:
            return gettext("%(step)s, %(percent)d%%") % {
                "step": self.get_step_display(),
                "percent": self.progress * 100,
            }
        return translate_message(self.get_message()) or self.get_state_display()

    def get_message(self) -> Message:
        """Return the translatable form of `message`, which is the authoritative column."""
        if (
            self.message_data
            and str(message := Message.from_json(self.message_data)) == self.message
        ):
            return message
        return Message(self.message)


def build_message_fields(message: str | Message) -> dict[str, Any]:
    """Return the values of the `Job` columns that store `message`."""
    message_data = message.to_json() if isinstance(message, Message) and message else None
    return {"message": str(message), "message_data": message_data}
