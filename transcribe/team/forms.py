from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from transcribe.core.api.fields import MAX_INTEGER
from transcribe.corpus.models.collection import Collection
from transcribe.team.selectors.claims import get_assignable_users


class AssignmentForm(forms.Form):
    def __init__(self, collection: Collection, *args: Any) -> None:
        super().__init__(*args)
        self.fields["user"] = forms.ModelChoiceField(
            get_assignable_users(collection), label=_("Assign to"), empty_label=_("Choose a person")
        )


class ReleaseForm(forms.Form):
    # Empty for the current user.
    user = forms.IntegerField(required=False, min_value=1, max_value=MAX_INTEGER)
