"""Serializer fields that several apps use."""

import math
from typing import Any

from rest_framework import serializers

# The largest value of a 32-bit database integer.
MAX_INTEGER = 2**31 - 1


class SecondsField(serializers.FloatField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=0, **kwargs)

    def to_internal_value(self, data: Any) -> float:
        seconds = super().to_internal_value(data)
        if not 0 <= seconds < math.inf:
            self.fail("invalid")
        return seconds


class IdField(serializers.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_INTEGER, **kwargs)


class StringListField(serializers.ListField):
    child = serializers.CharField()
