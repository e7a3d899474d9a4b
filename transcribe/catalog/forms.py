"""Forms that define a field and edit a recording's values."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from transcribe.catalog.date_parsing import parse_date
from transcribe.catalog.dates import PartialDate
from transcribe.catalog.dublin_core import Element
from transcribe.catalog.headings import to_label
from transcribe.catalog.models import MAX_VALUE_LENGTH, Field
from transcribe.catalog.services.values import save_field_values
from transcribe.core.exceptions import ServiceError, translate_message
from transcribe.corpus.models.recording import Recording


class PartialDateField(forms.Field):
    def to_python(self, value: Any) -> PartialDate | None:
        try:
            return parse_date(text) if (text := str(value or "").strip()) else None
        except ServiceError as error:
            raise forms.ValidationError(translate_message(error)) from error


class FieldForm(forms.ModelForm):  # type: ignore[type-arg]
    position = forms.IntegerField(
        label=_("Position"),
        help_text=_("1 is the first field. Leave it empty for the last."),
        min_value=1,
        required=False,
    )

    class Meta:
        model = Field
        fields = ["label", "element", "position", "is_list", "is_public"]
        help_texts = {
            "label": _("A sheet's column with this heading fills the field."),
            "element": _("What the field means to other catalogues, in exports."),
            "is_list": _("Such as subjects, between semicolons."),
            "is_public": _("Otherwise only admins see, search and export it."),
        }

    def __init__(self, field: Field, data: Any) -> None:
        super().__init__(data, instance=field, initial={"position": field.position or None})

    def clean_label(self) -> str:
        return to_label(self.cleaned_data["label"])

    def clean_position(self) -> int:
        return self.cleaned_data["position"] or 0


class ValuesForm(forms.Form):
    """Has an input for each field of the recording's collection, private ones included."""

    prefix = "field"

    def __init__(self, recording: Recording, data: Any) -> None:
        super().__init__(data)
        self._recording = recording
        self._catalog_fields = {
            field.key: field for field in recording.collection.catalog_fields.all()
        }
        texts = dict(recording.catalog_values.values_list("field", "text"))
        for key, field in self._catalog_fields.items():
            self.fields[key] = _build_input(field, texts.get(field.pk, ""))

    def save_values(self) -> None:
        """Save only the inputs that the user changed, so a stale page reverts no other change."""
        texts = {self._catalog_fields[key]: self.cleaned_data[key] for key in self.changed_data}
        save_field_values(self._recording, texts)


def _build_input(field: Field, text: str) -> forms.CharField:
    hints = [] if field.is_public else [gettext("Only admins see this.")]
    if field.is_list:
        hints.append(gettext("Separate several with semicolons."))
    is_multiline = field.element == Element.DESCRIPTION or "\n" in text
    return forms.CharField(
        label=str(field),
        help_text=" ".join(hints),
        initial=text,
        show_hidden_initial=True,
        max_length=MAX_VALUE_LENGTH,
        required=False,
        widget=forms.Textarea({"rows": 4}) if is_multiline else forms.TextInput(),
    )
