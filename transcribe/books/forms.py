from django import forms

MAX_NAME_LENGTH = 300


class BookForm(forms.Form):
    """A missing value changes nothing."""

    name = forms.CharField(max_length=MAX_NAME_LENGTH, required=False, empty_value=None)
    is_open = forms.NullBooleanField(required=False)


class PassageForm(forms.Form):
    """Character offsets in a page's text."""

    start = forms.IntegerField(min_value=0)
    end = forms.IntegerField(min_value=0)
