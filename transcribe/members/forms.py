from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from transcribe.accounts.models import (
    INVITATION_LIFETIME_DAYS,
    NO_ROLE,
    Invitation,
    Role,
    compute_invitation_expiry,
)

MAX_INVITATION_USE_COUNT = 1000
MAX_INVITATION_LIFETIME_DAYS = 365


class InvitationForm(forms.ModelForm):  # type: ignore[type-arg]
    role = forms.TypedChoiceField(label=_("Role"), choices=Role.choices, coerce=int)
    max_uses = forms.IntegerField(
        label=_("For how many people"),
        required=False,
        initial=1,
        min_value=1,
        max_value=MAX_INVITATION_USE_COUNT,
    )
    days = forms.IntegerField(
        label=_("Valid for how many days"),
        required=False,
        initial=INVITATION_LIFETIME_DAYS,
        min_value=1,
        max_value=MAX_INVITATION_LIFETIME_DAYS,
    )

    class Meta:
        model = Invitation
        fields = ["role", "max_uses", "days", "email"]
        labels = {"email": _("Mail it to (optional)")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.SENDS_MAIL:
            del self.fields["email"]

    def clean_max_uses(self) -> int:
        return int(self.cleaned_data["max_uses"] or 1)

    def save(self, commit: bool = True) -> Any:
        day_count = self.cleaned_data["days"] or INVITATION_LIFETIME_DAYS
        self.instance.expires = compute_invitation_expiry(day_count)
        return super().save(commit)


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        label=_("Role"), choices=[*Role.choices, (NO_ROLE, _("Not a member"))], coerce=int
    )
