"""Forms for one recording's status, for many recordings', and for a collection's public access."""

from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from transcribe.accounts.models import Role
from transcribe.core.api.fields import MAX_INTEGER
from transcribe.core.widgets import DateInput
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.publishing.origins import normalize_origins
from transcribe.publishing.selectors import list_settable_statuses
from transcribe.publishing.services import PublicationChanges

EMBARGO_HELP_TEXT = _("Before this day only members see the recording, whatever its status.")


class StatusForm(forms.Form):
    """Only the fields that the user changed are saved, so a stale page undoes nobody's change."""

    status = forms.ChoiceField(
        label=_("Status"), widget=forms.RadioSelect, show_hidden_initial=True
    )
    embargo_until = forms.DateField(
        label=_("Embargo until"),
        help_text=EMBARGO_HELP_TEXT,
        required=False,
        widget=DateInput,
        show_hidden_initial=True,
    )

    def __init__(self, recording: Recording, role: int, data: Any) -> None:
        initial = {"status": recording.status, "embargo_until": recording.embargo_until}
        super().__init__(data, initial=initial)
        # A bound form accepts any status, so that the service explains why one is denied.
        statuses = Recording.Status.values if data else list_settable_statuses(recording, role)
        choices = [(status, Recording.Status(status).label) for status in statuses]
        self.fields["status"].choices = choices  # type: ignore[attr-defined]
        if role < Role.ADMIN:
            del self.fields["embargo_until"]

    def get_changes(self) -> PublicationChanges:
        return cast(
            PublicationChanges, {name: self.cleaned_data[name] for name in self.changed_data}
        )


class PublicationFilterForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=300, required=False)
    state = forms.ChoiceField(
        label=_("Show"), choices=[("", _("All")), *Recording.Status.choices], required=False
    )


class BulkPublicationForm(forms.Form):
    recordings = forms.TypedMultipleChoiceField(coerce=int, required=False)
    selects_all = forms.BooleanField(required=False)
    # The highest id when the page was rendered. `selects_all` leaves out later uploads.
    last_id = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=MAX_INTEGER)
    status = forms.ChoiceField(
        label=_("New status"),
        choices=[("", _("Leave as it is")), *Recording.Status.choices],
        required=False,
    )
    embargo_until = forms.DateField(
        label=_("Embargo until"), help_text=EMBARGO_HELP_TEXT, required=False, widget=DateInput
    )
    removes_embargo = forms.BooleanField(label=_("Remove the embargo"), required=False)

    def __init__(self, collection: Collection, data: Any) -> None:
        recording_ids = list(collection.recordings.values_list("pk", flat=True))
        super().__init__(data, initial={"last_id": max(recording_ids, default=0)})
        choices = [(pk, pk) for pk in recording_ids]
        self.fields["recordings"].choices = choices  # type: ignore[attr-defined]

    def clean(self) -> None:
        data = self.cleaned_data
        if self.errors:
            return
        if not (data["recordings"] or data["selects_all"]):
            self.add_error(None, _("Choose at least one recording."))
        if data["embargo_until"] and data["removes_embargo"]:
            self.add_error("embargo_until", _("Either give a date or remove the embargo."))
        elif not self.get_changes():
            self.add_error(None, _("Choose a status or an embargo date."))

    def get_changes(self) -> PublicationChanges:
        data, changes = self.cleaned_data, PublicationChanges()
        if data["status"]:
            changes["status"] = data["status"]
        if data["embargo_until"] or data["removes_embargo"]:
            changes["embargo_until"] = data["embargo_until"]
        return changes


class PublicAccessForm(forms.ModelForm):  # type: ignore[type-arg]
    embed_origins = forms.CharField(
        label=_("Sites that may embed the recordings"),
        help_text=_(
            "One on each line, such as https://archive.example.org. They may show the reading "
            "page in a frame, and their scripts may read what the public sees."
        ),
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
    )

    class Meta:
        model = Collection
        fields = ["allows_public_originals", "allows_public_bulk_downloads", "embed_origins"]
        labels = {
            "allows_public_originals": _("The public may download original recordings"),
            "allows_public_bulk_downloads": _("The public may download many recordings at once"),
        }

    def __init__(self, collection: Collection, data: Any) -> None:
        initial = {"embed_origins": "\n".join(collection.embed_origins)}
        super().__init__(data, instance=collection, initial=initial)

    def clean_embed_origins(self) -> list[str]:
        return normalize_origins(self.cleaned_data["embed_origins"].split())

    def save_settings(self) -> None:
        self.instance.save(update_fields=self.Meta.fields)
