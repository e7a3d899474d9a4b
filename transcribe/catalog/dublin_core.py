"""The Dublin Core elements, and the column headings that denote them."""

from django.db import models
from django.utils.translation import pgettext_lazy


class Element(models.TextChoices):
    """The 15 elements. A collection starts with a field for each of DEFAULT_ELEMENTS."""

    TITLE = "title", pgettext_lazy("Dublin Core", "Title")
    CREATOR = "creator", pgettext_lazy("Dublin Core", "Creator")
    CONTRIBUTOR = "contributor", pgettext_lazy("Dublin Core", "Contributor")
    DESCRIPTION = "description", pgettext_lazy("Dublin Core", "Description")
    SUBJECT = "subject", pgettext_lazy("Dublin Core", "Subject")
    COVERAGE = "coverage", pgettext_lazy("Dublin Core", "Coverage")
    IDENTIFIER = "identifier", pgettext_lazy("Dublin Core", "Identifier")
    PUBLISHER = "publisher", pgettext_lazy("Dublin Core", "Publisher")
    LANGUAGE = "language", pgettext_lazy("Dublin Core", "Language")
    TYPE = "type", pgettext_lazy("Dublin Core", "Type")
    FORMAT = "format", pgettext_lazy("Dublin Core", "Format")
    RELATION = "relation", pgettext_lazy("Dublin Core", "Relation")
    DATE = "date", pgettext_lazy("Dublin Core", "Date")
    SOURCE = "source", pgettext_lazy("Dublin Core", "Source")
    RIGHTS = "rights", pgettext_lazy("Dublin Core", "Rights")


# These are columns of `Recording`.
BUILTIN_ELEMENTS = (Element.TITLE, Element.DATE, Element.SOURCE, Element.RIGHTS)
DEFAULT_ELEMENTS = tuple(element for element in Element if element not in BUILTIN_ELEMENTS)
LIST_ELEMENTS = (
    Element.CREATOR,
    Element.CONTRIBUTOR,
    Element.SUBJECT,
    Element.COVERAGE,
    Element.LANGUAGE,
    Element.RELATION,
)
