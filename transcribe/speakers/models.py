from django.db import models

from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment


class Voiceprint(models.Model):
    """The speaker embedding of a segment. It is personal data, so nothing exports or serves it.

    It has no speaker of its own: it follows its segment through naming, merging and undo.
    """

    segment = models.OneToOneField(Segment, models.CASCADE, related_name="voiceprint")
    # The seconds of audio from which `embedding` was computed.
    start = models.FloatField()
    end = models.FloatField()
    # Little-endian float16 values.
    embedding = models.BinaryField()

    def __str__(self) -> str:
        return f"voiceprint of segment {self.segment_id}"


class TurnImport(models.Model):
    """An imported RTTM file. It is pending until the recording's words have their times."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="turn_imports")
    # [start, end, speaker name] for each turn. Emptied once they are applied.
    turns = models.JSONField()
    # None while it is pending.
    change = models.OneToOneField(Change, models.CASCADE, null=True, related_name="turn_import")

    def __str__(self) -> str:
        return f"turns of recording {self.recording_id}"
