from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from scoring.types import SourceLine
from timedtext.tokenizer import tokenize
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Speaker


class Reservation(models.Model):
    """Reserves all of a speaker's speech for testing, which excludes it from training."""

    speaker = models.OneToOneField(Speaker, models.CASCADE, related_name="reservation")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"reservation of speaker {self.speaker_id}"


class TestSet(models.Model):
    """A named series of versions, which have the clips."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="test_sets")
    name = models.CharField(max_length=200)
    # Uploaded, as opposed to frozen from the collection's recordings.
    imported = models.BooleanField(default=False)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["collection", "name"], name="one_set_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("test_set", args=[self.collection.slug, self.pk])


class Version(models.Model):
    """An immutable state of a test set."""

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    # If a reference fix created this version, the key of the fixed clip.
    fixed = models.CharField(max_length=300, blank=True)
    # The number of excluded clip candidates, by `ExclusionReason` value.
    left_out = models.JSONField(default=dict)
    words_changed = models.PositiveIntegerField(null=True)
    editing_seconds = models.FloatField(null=True)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["test_set", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"{self.test_set} v{self.number}"

    @property
    def clips(self) -> models.QuerySet[Clip]:
        is_current = Q(until=None) | Q(until__gt=self.number)
        clips = Clip.objects.filter(is_current, test_set=self.test_set_id, since__lte=self.number)
        return clips.filter(restricted=False).order_by("position")


class Clip(models.Model):
    """An utterance and its reference, valid in versions `since` <= number < `until`."""

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="clips")
    since = models.PositiveIntegerField()
    until = models.PositiveIntegerField(null=True)
    position = models.PositiveIntegerField()
    key = models.CharField(max_length=300)
    text = models.TextField(blank=True)
    spoken = models.JSONField(default=list)
    # The number of words, and how many of them a user confirmed without a change.
    words = models.PositiveIntegerField(default=0)
    confirmed = models.PositiveIntegerField(default=0)

    # The audio is a part of `recording`, or the stored file `audio`, or absent.
    recording = models.ForeignKey(Recording, models.PROTECT, null=True, related_name="+")
    # It overlaps a restriction, which excludes it from every version until that is lifted.
    restricted = models.BooleanField(default=False)
    audio = models.CharField(max_length=300, blank=True)
    start = models.FloatField(null=True)
    end = models.FloatField(null=True)

    speaker = models.ForeignKey(Speaker, models.SET_NULL, null=True, related_name="+")
    speaker_name = models.TextField(blank=True)
    recording_name = models.TextField(blank=True)
    attributes = models.JSONField(default=dict)
    tags = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.key

    def set_fixed_text(self, text: str) -> None:
        """Replace the reference text, and update the fields that are derived from it."""
        words = tokenize(text)
        self.text, self.words, self.confirmed = text, len(words), 0
        self.spoken = [form for form in self.spoken if form[0] in words]

    def to_line(self) -> SourceLine:
        location = self.speaker_name, self.recording_name, "", self.start, self.end
        return SourceLine(self.key, self.text, *location, self.attributes, self.tags, self.spoken)


class Submission(models.Model):
    """One system's hypotheses, without normalization."""

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="submissions")
    system = models.CharField(max_length=200)
    # Texts by clip key.
    hypotheses = models.JSONField()
    # True for the submission of Doslova's machine draft.
    own = models.BooleanField(default=False)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["test_set", "system"], name="one_system")]

    def __str__(self) -> str:
        return self.system


class Ranking(models.Model):
    """The rows of a leaderboard. They are derived, and are replaced when an input changes."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="rankings")
    profile_key = models.CharField(max_length=100)
    # The SHA-256 of the inputs.
    digest = models.CharField(max_length=64)
    rows = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "profile_key"], name="one_ranking")
        ]

    def __str__(self) -> str:
        return f"ranking of version {self.version_id}"


class StoredProfile(models.Model):
    """An immutable version of a collection's custom scoring profile."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="profiles")
    name = models.CharField(max_length=80)
    version = models.PositiveIntegerField()
    text = models.TextField()
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "-version"]
        constraints = [
            models.UniqueConstraint(fields=["collection", "name", "version"], name="one_profile")
        ]

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"


class DeclinedRule(models.Model):
    """A proposed equivalence that a reviewer declined. `first` sorts before `second`."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="declined_rules")
    first = models.CharField(max_length=200)
    second = models.CharField(max_length=200)

    def __str__(self) -> str:
        return f"{self.first} ≠ {self.second}"
