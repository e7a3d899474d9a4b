from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from lexicon import dictionary
from transcribe.corpus.models.collection import Collection

MAX_WORDFORM_LENGTH = 200
MAX_PHONES_LENGTH = 1000
MAX_SPOKEN_LENGTH = 500


class Entry(models.Model):
    """One pronunciation of one wordform in a collection."""

    class Source(models.TextChoices):
        # The language's rules generate it. The entry only records that it occurred in the audio.
        HEARD = "heard", _("Heard")
        # A user supplied it.
        TAUGHT = "taught", _("Taught")
        IMPORTED = "imported", _("Imported")

    class State(models.TextChoices):
        # Available only to its author, and for the words that already use it.
        PRIVATE = "private", _("Waits for a second person")
        SHARED = "shared", _("In use")
        RETIRED = "retired", _("Retired")

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="entries")
    wordform = models.CharField(max_length=MAX_WORDFORM_LENGTH)
    # IPA symbols of the language's inventory, separated by spaces.
    phones = models.CharField(max_length=MAX_PHONES_LENGTH)
    # The spoken form of a number or an abbreviation.
    spoken = models.CharField(max_length=MAX_SPOKEN_LENGTH, blank=True)
    source = models.CharField(max_length=10, choices=Source)
    state = models.CharField(max_length=10, choices=State)
    taught_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="entries"
    )
    confirmed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    # The edit that created the entry. None if a reviewer added or imported it.
    edit = models.ForeignKey("corrections.Edit", models.SET_NULL, null=True, related_name="taught")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["collection", "wordform", "phones"], name="one_entry")
        ]
        indexes = [models.Index(fields=["collection", "state", "source"])]

    def __str__(self) -> str:
        return f"{self.wordform} [{self.phones}]"

    def to_lexicon_entry(self) -> dictionary.Entry:
        return dictionary.Entry(self.pk, self.wordform, tuple(self.phones.split()), self.spoken)


class Choice(models.Model):
    """One use of an entry by a word of an applied edit, with that word's time span."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="choices")
    edit = models.ForeignKey("corrections.Edit", models.CASCADE, related_name="choices")
    start = models.FloatField()
    end = models.FloatField()

    def __str__(self) -> str:
        return f"{self.entry} in edit {self.edit_id}"


class LetterTableVersion(models.Model):
    """One version of a collection's letter table. Version 1 is stored when version 2 is."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="letter_tables")
    number = models.PositiveIntegerField()
    letters = models.TextField()
    created = models.DateTimeField(default=timezone.now)
    # When it was copied to `Collection.letters`. Null until an aligner for its phones is ready.
    applied = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["collection", "number"], name="one_letter_table_number")
        ]

    def __str__(self) -> str:
        return f"letter table {self.number} of collection {self.collection_id}"
