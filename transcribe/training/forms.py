from collections.abc import Mapping
from typing import Any, Self

from django import forms
from django.utils.translation import gettext_lazy as _

from transcribe.corpus.models.collection import Collection


class TrainingSettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Collection
        fields = ["strictness", "retrain_minutes"]

    @classmethod
    def bind_partial(cls, collection: Collection, data: Mapping[str, Any]) -> Self:
        """Return a bound form in which the fields that `data` omits keep their current values."""
        current_values = forms.model_to_dict(collection, cls.Meta.fields)
        return cls({**current_values, **data}, instance=collection)

    def save(self, commit: bool = True) -> Collection:
        """Write only this form's columns, so that concurrent updates of others are not lost."""
        collection: Collection = self.instance
        collection.save(update_fields=self.Meta.fields)
        return collection


class BookUploadForm(forms.Form):
    file = forms.FileField(label=_("A book, as plain text or DOCX"))


class ModelUploadForm(forms.Form):
    file = forms.FileField(label=_("A model that Doslova exported"))
