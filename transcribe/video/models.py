from django.db import models

from transcribe.corpus.models.recording import Recording


class VideoCopy(models.Model):
    """The progress of a recording's video copy. A recording without video has no row."""

    class State(models.TextChoices):
        # The original may have a video track, and has not been opened to find out.
        UNKNOWN = "unknown"
        PREPARING = "preparing"
        READY = "ready"
        FAILED = "failed"

    UNFINISHED = (State.UNKNOWN, State.PREPARING)

    recording = models.OneToOneField(
        Recording, models.CASCADE, primary_key=True, related_name="video_copy"
    )
    state = models.CharField(max_length=10, choices=State, db_index=True)
    # The parts with lower indexes are in the file storage.
    part_count = models.PositiveIntegerField(default=0)
    # The job that was last enqueued for it.
    job = models.ForeignKey("jobs.Job", models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"video of recording {self.pk}"

    def get_part_name(self, part_index: int) -> str:
        # Imported here because every command loads the models, and that module loads PyAV.
        from transcribe.corpus.storage import get_storage_prefix

        return f"{get_storage_prefix(self.recording)}/video/{part_index:04}.zip"
