"""Form widgets that several apps use."""

from django import forms


class DateInput(forms.DateInput):
    """The browser's date picker, whose value is in ISO 8601 in every locale."""

    input_type = "date"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%d")
