from django import forms
from django.utils.translation import gettext_lazy as _

from scoring.profiles import MAX_PROFILE_CHARACTERS
from transcribe.evaluation.services.versions import MAX_TEXT_CHARACTERS


class FreezeForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=200,
        help_text=_("The name of an existing test set makes a new version of it."),
    )


class ImportForm(FreezeForm):
    file = forms.FileField(
        label=_("File"),
        help_text=_(
            "A TSV or CSV with the columns id and text, or a ZIP file of an audiofolder. "
            "Further columns, such as speaker, can be used to break the errors down."
        ),
    )


class SubmissionForm(forms.Form):
    system = forms.CharField(label=_("Name of the system"), max_length=200)
    file = forms.FileField(
        label=_("Hypotheses"),
        help_text=_("Each clip's id and text, as TSV, CSV, JSON Lines, trn, Kaldi text or CTM."),
    )


class ReferenceFixForm(forms.Form):
    text = forms.CharField(
        label=_("What is said"),
        max_length=MAX_TEXT_CHARACTERS,
        required=False,
        widget=forms.Textarea({"rows": 4, "class": "speech"}),
    )


class ProfileForm(forms.Form):
    name = forms.SlugField(label=_("Name"), max_length=60, allow_unicode=True)
    text = forms.CharField(
        label=_("Rules"),
        max_length=MAX_PROFILE_CHARACTERS,
        widget=forms.Textarea({"rows": 16, "spellcheck": "false", "dir": "ltr"}),
    )


class RuleForm(forms.Form):
    reference = forms.CharField(max_length=200)
    hypothesis = forms.CharField(max_length=200)
