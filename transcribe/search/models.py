from django.db import models

from transcribe.corpus.models import Recording


class Index(models.Model):
    name = models.CharField(max_length=60, unique=True)
    # The search server's URL without credentials, or empty for a file in the data directory.
    location = models.CharField(max_length=300, blank=True)
    # Whether it serves searches. False while `doslova reindex` builds it.
    live = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["location"], condition=models.Q(live=True), name="one_live_index"
            )
        ]

    def __str__(self) -> str:
        return self.name


class Indexed(models.Model):
    """The last revision of a recording that is stored in an index."""

    index = models.ForeignKey(Index, models.CASCADE, related_name="indexed")
    # The row outlives a deleted recording until its documents are removed from the index.
    recording = models.ForeignKey(
        Recording, models.DO_NOTHING, db_constraint=False, related_name="indexed"
    )
    revision = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["index", "recording"], name="indexed_once")]

    def __str__(self) -> str:
        return f"recording {self.recording_id} at revision {self.revision}"
