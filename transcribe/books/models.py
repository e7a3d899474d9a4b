"""The pages and the search index of a book that is open to readers. Closing it deletes them.

A position is the number of a term in the book. `positions.py` encodes arrays of them.
"""

from django.db import models

from transcribe.model_registry.models import Book


class Edition(models.Model):
    book = models.OneToOneField(Book, models.CASCADE, related_name="edition")
    # False until the pages and postings are all stored.
    is_complete = models.BooleanField(default=False)
    page_count = models.PositiveIntegerField()
    # The first position of each page and of each paragraph.
    page_starts = models.TextField()
    paragraph_starts = models.TextField()

    def __str__(self) -> str:
        return str(self.book)


class Page(models.Model):
    edition = models.ForeignKey(Edition, models.CASCADE, related_name="pages", db_index=False)
    # 1-based.
    number = models.PositiveIntegerField()
    # One paragraph per line.
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["edition", "number"], name="unique_page")]

    def __str__(self) -> str:
        return f"{self.edition}, {self.number}"


class Posting(models.Model):
    """The positions of the terms that have a form or root key."""

    edition = models.ForeignKey(Edition, models.CASCADE, related_name="postings", db_index=False)
    key = models.TextField()
    positions = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["edition", "key"], name="unique_posting")]

    def __str__(self) -> str:
        return self.key
