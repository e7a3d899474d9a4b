import regex
from django.db import models
from django.utils.translation import gettext_lazy as _

from transcribe.catalog.dublin_core import Element
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording

MAX_LABEL_LENGTH = 100
MAX_VALUE_LENGTH = 10_000
# Not a comma, which occurs in names: "Novák, Jan".
ITEM_SEPARATOR = regex.compile(r"[;|\n]")


class Field(models.Model):
    """A property by which a collection describes its recordings."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="catalog_fields")
    # Identifies the field in the API and in search filters. It never changes.
    key = models.CharField(max_length=MAX_LABEL_LENGTH)
    # Empty for a default field that shows the translated name of its element.
    label = models.CharField(_("label"), max_length=MAX_LABEL_LENGTH, blank=True)
    element = models.CharField(_("Dublin Core element"), max_length=20, choices=Element, blank=True)
    is_list = models.BooleanField(_("Holds several values"), default=False)
    # If False, only the collection's admins see the field and its values.
    is_public = models.BooleanField(_("Shown to readers"), default=False)
    position = models.PositiveIntegerField(_("position"), default=0)

    class Meta:
        ordering = ["position", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["collection", "key"], name="unique_field_key")
        ]

    def __str__(self) -> str:
        return self.label or str(Element(self.key).label)

    @property
    def heading(self) -> str:
        """The column heading in an exported sheet, which is the same in every language."""
        return self.label or self.key

    def split_text(self, text: str) -> list[str]:
        """Return the distinct items of `text` if the field is a list, and otherwise `text`."""
        if not self.is_list:
            return [text] if text else []
        items = (" ".join(item.split()) for item in ITEM_SEPARATOR.split(text))
        return list(dict.fromkeys(filter(None, items)))


class Value(models.Model):
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="catalog_values")
    field = models.ForeignKey(Field, models.CASCADE, related_name="values")
    # Never empty. A list is stored unsplit, so changing `Field.is_list` loses nothing.
    text = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["recording", "field"], name="unique_field_value")
        ]

    def __str__(self) -> str:
        return self.text
