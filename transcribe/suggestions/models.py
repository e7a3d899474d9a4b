from django.db import models
from django.utils import timezone

from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corrections.models import Edit


class SuggestionQuery(models.Model):
    """A request to the suggestions worker, with its result. It is a cache entry, and expires."""

    # A digest of the subject and of the state that the result depends on.
    key = models.CharField(max_length=64, unique=True)
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="+")
    # The subject: either a word of a segment, or an applied edit.
    segment = models.ForeignKey(Segment, models.CASCADE, null=True, related_name="+")
    word_id = models.PositiveIntegerField(null=True)
    edit = models.ForeignKey(Edit, models.CASCADE, null=True, related_name="+")
    # Data for `SuggestionSerializer`, or None until the worker has finished.
    suggestions = models.JSONField(null=True)
    # The recording's revision when the worker started to read the transcript.
    revision = models.PositiveIntegerField(null=True)
    queued = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"suggestion query {self.pk}"
