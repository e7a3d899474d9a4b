"""Model fields that decode stored JSON into typed values."""

from typing import Any

from django.db import models

from transcribe.corpus.word_rows import WordRow, parse_word_rows


class DecodedJSONField(models.JSONField):
    """A JSON column whose value passes through `decode` when it is loaded.

    Migrations see a plain JSONField: the column is the same, and a data migration must not
    depend on the current row types.
    """

    def decode(self, value: Any) -> Any:
        raise NotImplementedError

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        value = super().from_db_value(value, expression, connection)
        return None if value is None else self.decode(value)

    def deconstruct(self) -> Any:
        name, _path, args, kwargs = super().deconstruct()
        return name, "django.db.models.JSONField", args, kwargs


class WordRowsField(DecodedJSONField):
    def from_db_value(self, value: Any, expression: Any, connection: Any) -> list[WordRow] | None:
        # The standard library's parser would be most of the time of loading a transcript.
        return None if value is None else parse_word_rows(value)
