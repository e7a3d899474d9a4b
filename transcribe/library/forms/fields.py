"""Form fields that the library's forms share."""

from typing import Any

from django import forms

DEFAULT_MAX_LENGTH = 5_000


def build_textarea_field(
    label: Any, help_text: Any, max_length: int = DEFAULT_MAX_LENGTH, row_count: int = 3
) -> forms.CharField:
    """Return an optional multi-line text field."""
    return forms.CharField(
        label=label,
        help_text=help_text,
        max_length=max_length,
        required=False,
        widget=forms.Textarea({"rows": row_count}),
    )
