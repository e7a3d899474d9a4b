from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from transcribe.corpus.models.collection import Collection
from transcribe.jobs.models import Job


class Stage(models.TextChoices):
    """The kinds of trainable model, in the order of a run's stages."""

    ALIGNER = "aligner", _("Aligner")
    DICTIONARY = "dictionary", _("Dictionary recogniser")
    RESCORED = "rescored", _("Stock model, rescored")
    WHISPER = "whisper", _("Tuned Whisper")
    PARAKEET = "parakeet", _("Tuned Parakeet")
    VOTE = "vote", _("Vote of Whisper and Parakeet")


# The stages whose versions name a pretrained model in `settings["base"]`.
BASE_MODEL_STAGES = (Stage.RESCORED, Stage.WHISPER, Stage.PARAKEET, Stage.VOTE)


class Version(models.Model):
    """The fields that aligner and recognizer versions share."""

    collection: models.ForeignKey[Collection]
    number = models.PositiveIntegerField()
    # The storage prefix of the model's files.
    folder = models.CharField(max_length=300)
    active = models.BooleanField(default=False)
    # The data that it used. "train" and "held_out" are lists of [recording id, start, end].
    # "revisions" is a list of [recording id, revision], which locates the text in the change log.
    seen = models.JSONField(default=dict)
    manual_seconds = models.FloatField(default=0)
    settings = models.JSONField(default=dict)
    # Metrics on held-out speech.
    scores = models.JSONField(default=dict)
    summary = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["collection", "number"], name="one_%(class)s_number"),
            models.UniqueConstraint(
                fields=["collection"], condition=models.Q(active=True), name="one_active_%(class)s"
            ),
        ]


class AlignerVersion(Version):
    """A trained aligner. Number 0 is the bootstrap model, whose files a language shares."""

    kind = Stage.ALIGNER
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="aligners")

    def __str__(self) -> str:
        return gettext("Aligner %(number)d") % {"number": self.number}

    @property
    def is_bootstrap(self) -> bool:
        """A letter table with other phones adds a bootstrap model with a later number."""
        return self.number == 0 or "letter_table" in self.settings


class RecognizerVersion(Version):
    """A trained recognizer. If none is active, the collection uses its pretrained model."""

    kind = models.CharField(max_length=10, choices=Stage)
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="recognizers")

    def __str__(self) -> str:
        return gettext("Recogniser %(number)d") % {"number": self.number}


class MfaVersion(models.Model):
    """A collection's MFA model. A newer one replaces it."""

    collection = models.OneToOneField(Collection, models.CASCADE, related_name="mfa")
    # The storage prefix of the model's files.
    folder = models.CharField(max_length=300)
    # If true, MFA supplies the word and phone times.
    active = models.BooleanField(default=False)
    summary = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"MFA model of {self.collection_id}"


class Run(models.Model):
    """The progress of a retraining job."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="run")
    # The collection's manual speech when the job was enqueued.
    manual_seconds = models.FloatField()
    # By stage: its one-line result, its duration in seconds, and the loss of each step.
    results = models.JSONField(default=dict)
    seconds = models.JSONField(default=dict)
    losses = models.JSONField(default=dict)
    # A list of [time, line].
    log = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"run of job {self.job_id}"


class Book(models.Model):
    """Text without audio, on which the recognizers' language model is trained."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="books")
    name = models.CharField(max_length=300)
    # One paragraph or sentence per line.
    text = models.TextField()
    words = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name


class BookFullText(models.Model):
    """A book's text for readers. It has the headings and labels that `Book.text` leaves out.

    A book that release 0.1.0 stored has none.
    """

    book = models.OneToOneField(Book, models.CASCADE, primary_key=True, related_name="full_text")
    # One paragraph per line.
    text = models.TextField()

    def __str__(self) -> str:
        return str(self.book)


TrainedVersion = AlignerVersion | RecognizerVersion
