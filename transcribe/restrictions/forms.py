from django import forms
from django.utils.translation import gettext_lazy as _

from transcribe.core.forms import TimestampField
from transcribe.core.widgets import DateInput


class EndDateForm(forms.Form):
    ends_on = forms.DateField(
        label=_("End date"),
        help_text=_("It is lifted by itself on this day. Without a date, only an admin lifts it."),
        required=False,
        widget=DateInput,
    )


class RestrictionForm(EndDateForm):
    field_order = ["start", "end", "reason", "ends_on"]

    start = TimestampField(_("Starts at"))
    end = TimestampField(_("Ends at"))
    reason = forms.CharField(
        label=_("Reason"), help_text=_("Only admins see it."), max_length=500, required=False
    )
