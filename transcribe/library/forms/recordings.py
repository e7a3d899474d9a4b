"""Forms that filter a collection's recordings and edit a recording's metadata."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from transcribe.accounts.models import User
from transcribe.catalog.dates import format_iso_date, set_recording_date
from transcribe.catalog.forms import PartialDateField
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.exchange.metadata import parse_tags
from transcribe.library.forms.fields import build_textarea_field
from transcribe.library.selectors import ORDERINGS, STATE_FILTERS, get_tag_combinations


class RecordingFilterForm(forms.Form):
    title = forms.CharField(
        label=_("Title"), max_length=300, required=False, widget=forms.TextInput({"size": 14})
    )
    state = forms.ChoiceField(
        label=_("Show"),
        choices=[(key, option.label) for key, option in STATE_FILTERS.items()],
        required=False,
    )
    tag = forms.ChoiceField(label=_("Tag"), required=False)
    order = forms.ChoiceField(
        label=_("Order"),
        choices=[(key, option.label) for key, option in ORDERINGS.items()],
        required=False,
    )

    def __init__(self, collection: Collection, user: User | None, data: Any) -> None:
        super().__init__(data)
        combinations = get_tag_combinations(collection, user)
        if tags := sorted({tag for tags in combinations for tag in tags}):
            choices = [("", _("All")), *((tag, tag) for tag in tags)]
            self.fields["tag"].choices = choices  # type: ignore[attr-defined]
        else:
            del self.fields["tag"]


class RecordingForm(forms.ModelForm):  # type: ignore[type-arg]
    # Not in `Meta.fields`, because it sets two model fields.
    date = PartialDateField(
        label=_("Recorded on"),
        help_text=_("A day, a month or a year: 1984-12-25, 1984-12 or 1984"),
        required=False,
    )
    rights = build_textarea_field(_("Rights"), _("Who owns it, and what others may do with it."))
    tags = forms.CharField(
        label=_("Tags"),
        help_text=_("Between commas, such as: tape, outdoors, two speakers"),
        max_length=500,
        required=False,
    )

    field_order = ["title", "date"]

    class Meta:
        model = Recording
        fields = ["title", "source", "rights", "tags"]
        help_texts = {"source": _("Where it came from, such as a tape's number or an address.")}

    def __init__(self, recording: Recording, data: Any) -> None:
        initial = {"date": format_iso_date(recording), "tags": ", ".join(recording.tags)}
        super().__init__(data, instance=recording, initial=initial)

    def clean_tags(self) -> list[str]:
        return parse_tags(self.cleaned_data["tags"])

    def save_metadata(self) -> Recording:
        """Save only the form's fields. `save` would overwrite the change log's columns too."""
        recording: Recording = self.instance
        set_recording_date(recording, self.cleaned_data["date"])
        recording.save(update_fields=[*self.Meta.fields, "date", "date_precision"])
        return recording
