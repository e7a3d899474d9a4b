from typing import Any

from allauth.account import forms as allauth
from django import forms
from django.conf import settings
from django.contrib.auth.forms import UserCreationForm
from django.utils.translation import gettext_lazy as _

from transcribe.accounts.models import User

PASSWORD_HELP_TEXT = _("At least 8 characters. A few words make a good one.")
EMAIL_HELP_TEXT = _("Only for a link to reset your password. Nobody else sees it.")
HELP_TEXTS = {
    "username": _("Others see it beside your edits. No spaces."),
    "email": EMAIL_HELP_TEXT,
    "password1": PASSWORD_HELP_TEXT,
    "new_password1": PASSWORD_HELP_TEXT,
}


def set_help_texts(form: forms.BaseForm) -> None:
    """Replace the lists of rules that Django and allauth show with one-line help texts."""
    for name, field in form.fields.items():
        field.help_text = HELP_TEXTS.get(name, "")


class LoginForm(allauth.LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password"].help_text = ""


class SignupForm(allauth.SignupForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        set_help_texts(self)
        if not settings.SENDS_MAIL:
            del self.fields["email"]


class ChangePasswordForm(allauth.ChangePasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        set_help_texts(self)


class EmailForm(forms.Form):
    email = forms.EmailField(label=_("Email address"), max_length=254)


class PasswordConfirmationForm(forms.Form):
    password = forms.CharField(
        label=_("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data, initial={"email": user.email})
        self.user = user

    def clean_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError(_("That is not your password."))


class ChangeEmailForm(PasswordConfirmationForm):
    email = forms.EmailField(
        label=_("Email address"), help_text=EMAIL_HELP_TEXT, max_length=254, required=False
    )
    field_order = ["email"]


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=100)


class FirstAdminForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username"]
