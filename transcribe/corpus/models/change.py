from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from transcribe.corpus.fields import WordRowsField
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment, Speaker
from transcribe.corpus.word_rows import WordRow


class Change(models.Model):
    """One entry in a recording's append-only log."""

    class Kind(models.TextChoices):
        IMPORT = "import", _("Import")
        DRAFT = "draft", _("Machine draft")
        REDRAFT = "redraft", _("New draft")
        ALIGNMENT = "alignment", _("Alignment")
        EDIT = "edit", _("Edit")
        CONFIRMATION = "confirmation", _("Confirmation")
        SPELLING = "spelling", _("Spelling change")
        REVERT = "revert", _("Undo")
        SPEAKER = "speaker", _("Speaker")
        DIARIZATION = "diarization", _("Speakers detected")
        SPLIT = "split", _("Sentence split")
        JOIN = "join", _("Sentences joined")
        REASSIGNMENT = "reassignment", _("Words given to another speaker")
        RETIMING = "retiming", _("Sentence moved in time")
        OVERWRITE = "overwrite", _("Text replaced from a file")
        RESTRICTION = "restriction", _("Restrictions changed")

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="changes")
    revision = models.PositiveIntegerField()
    kind = models.CharField(max_length=12, choices=Kind)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="changes"
    )
    reverts = models.OneToOneField("self", models.CASCADE, null=True, related_name="reverted_by")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["recording", "revision"], name="one_revision")
        ]

    def __str__(self) -> str:
        return f"revision {self.revision}: {self.kind}"


class Patch(models.Model):
    """A change's effect on one segment: the rows `old`, from index `at`, were replaced by `new`."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="patches")
    segment = models.ForeignKey(Segment, models.CASCADE, related_name="patches")
    at = models.PositiveIntegerField()
    old = WordRowsField()
    new = WordRowsField()
    # The segment's other columns after the change.
    start = models.FloatField()
    end = models.FloatField()
    speaker = models.ForeignKey(Speaker, models.PROTECT, null=True, related_name="+")
    removed = models.BooleanField()
    # Set if the change moved words between segments. The change's patches with the same `group`
    # share their words, and `group` is the first of their segments.
    group = models.ForeignKey(Segment, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"patch of segment {self.segment_id}"

    def get_previous_rows(self, rows: list[WordRow]) -> list[WordRow]:
        """Return the segment's rows before this patch, given its `rows` after it."""
        return [*rows[: self.at], *self.old, *rows[self.at + len(self.new) :]]
