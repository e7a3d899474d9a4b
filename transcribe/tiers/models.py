"""Annotation tiers. Every write holds the recording's lock (`open_change_writer`)."""

from django.conf import settings
from django.db import models

from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment


class TierSet(models.Model):
    """What a recording's tiers have in common."""

    recording = models.OneToOneField(Recording, models.CASCADE, related_name="tier_set")
    # `Transcript.elan_template` of the last imported file that had one.
    elan_template = models.TextField(blank=True)
    # Incremented by each write to the recording's annotations.
    version = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"tiers of recording {self.recording_id}"


class AnnotationTier(models.Model):
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="annotation_tiers")
    name = models.TextField()
    # The name without the speaker. The editor shows the tiers with one label as one.
    label = models.TextField()
    # The tier has about one annotation per sentence, so the editor shows it.
    is_editable = models.BooleanField()
    # As in `timedtext.records.Tier`.
    speaker = models.TextField(blank=True)
    constraint = models.TextField(blank=True)
    parent = models.TextField(blank=True)
    kind = models.TextField(blank=True)
    language = models.TextField(blank=True)
    points = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Annotation(models.Model):
    tier = models.ForeignKey(AnnotationTier, models.CASCADE, related_name="annotations")
    text = models.TextField(blank=True)
    # The result of `build_search_text`.
    search_text = models.TextField(blank=True)
    # The times at which it was imported or typed.
    start = models.FloatField()
    end = models.FloatField()
    # The segment that shows it, and the one that it was made for. They differ after a join.
    segment = models.ForeignKey(Segment, models.SET_NULL, null=True, related_name="annotations")
    original_segment = models.ForeignKey(Segment, models.SET_NULL, null=True, related_name="+")
    # Its position in the segment, from 0 to 1. Null if it keeps `start` and `end` when that moves.
    start_fraction = models.FloatField(null=True)
    end_fraction = models.FloatField(null=True)
    # A user typed the current text, so only an overwrite replaces it.
    is_typed = models.BooleanField(default=False)
    # Its text was deleted. The row remains for its revisions.
    is_removed = models.BooleanField(default=False)
    # It overlaps a restricted passage, so neither it nor its revisions may be shown.
    is_restricted = models.BooleanField(default=False)
    # `TierSet.version` after the last write to this row.
    version = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.text


class AnnotationRevision(models.Model):
    """One change of an annotation's text."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="revisions")
    old_text = models.TextField(blank=True)
    text = models.TextField(blank=True)
    # The annotation's `is_typed` before this revision.
    was_typed = models.BooleanField()
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="annotation_revisions"
    )
    # The import, overwrite or undo that made it. Null if it was typed.
    change = models.ForeignKey(
        Change, models.CASCADE, null=True, related_name="annotation_revisions"
    )
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"revision of annotation {self.annotation_id}"
