from django.apps import apps
from django.db import models

from timedtext import records
from timedtext.records import Word
from transcribe.corpus.fields import WordRowsField
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.word_rows import unpack_words


class SpeakerQuerySet(models.QuerySet["Speaker"]):
    def exclude_abandoned(self) -> SpeakerQuerySet:
        """Exclude speakers who no longer have any segment, but whom patches still reference."""
        segments = Segment.objects.filter(speaker=models.OuterRef("pk"), removed=False)
        patches = apps.get_model("corpus.Patch").objects.filter(speaker=models.OuterRef("pk"))
        return self.filter(models.Exists(segments) | ~models.Exists(patches))


class Speaker(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="speakers")
    # Set for an anonymous label ("SPEAKER_01"), which is scoped to one recording.
    recording = models.ForeignKey(Recording, models.CASCADE, null=True, related_name="labels")
    name = models.CharField(max_length=200)
    attributes = models.JSONField(default=dict, blank=True)

    objects = SpeakerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class Segment(models.Model):
    """The current state of one segment. Only the change log writes it."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="segments")
    # An immutable sort key: approximately the initial start time, in centiseconds.
    place = models.PositiveIntegerField()
    start = models.FloatField()
    end = models.FloatField()
    speaker = models.ForeignKey(Speaker, models.PROTECT, null=True, related_name="segments")
    rows = WordRowsField(default=list)
    # The recording's revision when this segment last changed.
    revision = models.PositiveIntegerField(default=0)
    removed = models.BooleanField(default=False)
    # From the imported transcript. It never changes, so the log omits it.
    starts_paragraph = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["recording", "place"], name="one_place")]
        indexes = [
            models.Index(fields=["recording", "start"]),
            models.Index(fields=["recording", "revision"]),
        ]

    def __str__(self) -> str:
        return self.to_record().text

    @property
    def words(self) -> tuple[Word, ...]:
        return unpack_words(self.rows)

    def to_record(self) -> records.Segment:
        """Return a record whose speaker is the speaker's id, because names are not unique."""
        speaker = str(self.speaker_id or "")
        return records.Segment(
            self.start, self.end, self.words, speaker, starts_paragraph=self.starts_paragraph
        )
