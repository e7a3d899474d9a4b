from django.conf import settings
from django.db import models

from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Collection


class SpellingChange(models.Model):
    """A collection-wide change of one spelling. It has one `Change` per affected recording."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="spelling_changes")
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    old = models.CharField(max_length=200)
    new = models.CharField(max_length=200)
    # The number of changed words.
    words = models.PositiveIntegerField(default=0)
    changes = models.ManyToManyField(Change, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.old} → {self.new}"
