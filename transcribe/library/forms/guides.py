"""The form that writes a collection's transcription guide."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from transcribe.corpus.models.collection import Collection, Guide
from transcribe.library.forms.fields import build_textarea_field

MAX_GUIDE_LENGTH = 50_000
DEFAULT_GUIDE_TEXT = _(
    "Write what is said, word for word, in the usual spelling.\n\n"
    "Numbers may be written in digits or in words.\n\n"
    "Leave out hesitations. Write [unclear] for what you cannot make out.\n\n"
    "Write names and words from other languages in their own spelling."
)


class GuideForm(forms.ModelForm):  # type: ignore[type-arg]
    text = build_textarea_field(
        _("Guide"),
        _("Say how to write numbers, hesitations and words from other languages."),
        MAX_GUIDE_LENGTH,
        row_count=14,
    )

    class Meta:
        model = Guide
        fields = ["text", "fillers"]
        labels = {"fillers": _("Fillers that may be left out")}
        help_texts = {
            "fillers": _("Such as: um uh er. An edit that leaves them out still passes the check.")
        }

    def __init__(self, collection: Collection, data: Any) -> None:
        self._current_guide = collection.guide
        initial_guide = self._current_guide or Guide(text=str(DEFAULT_GUIDE_TEXT))
        initial = {"text": initial_guide.text, "fillers": initial_guide.fillers}
        super().__init__(data, instance=Guide(collection=collection), initial=initial)

    def save_version(self) -> Guide:
        """Save a new version unless nothing has changed, and return the current one."""
        if self._current_guide and not self.has_changed():
            return self._current_guide
        guide: Guide = self.save()
        return guide
