"""Input validation that reports failures as DRF's `ValidationError`."""

from typing import Any

from django.forms import BaseForm
from rest_framework.exceptions import ValidationError
from rest_framework.serializers import Serializer


def validate_data(
    serializer_class: type[Serializer[Any]], data: Any, partial: bool = False
) -> dict[str, Any]:
    """Return the validated form of `data`, a request body or its query parameters."""
    return dict(serializer_class(partial=partial).run_validation(data))


def validate_form[Form: BaseForm](form: Form) -> Form:
    """Return `form` if it is valid, and raise its errors otherwise."""
    if not form.is_valid():
        raise ValidationError(
            {name: list(map(str, errors)) for name, errors in form.errors.items()}
        )
    return form
