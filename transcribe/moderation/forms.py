from django import forms
from django.utils.translation import gettext_lazy as _


class SpellingForm(forms.Form):
    old = forms.CharField(label=_("Present spelling"), max_length=100)
    new = forms.CharField(label=_("New spelling"), max_length=100)
    letters = forms.BooleanField(
        label=_("These are letters: replace them in every word"), required=False
    )
