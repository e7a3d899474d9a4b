"""The form that creates a collection or edits its settings."""

from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from aligner.pretrained import is_parakeet_model
from lexicon import languages
from lexicon.exceptions import LexiconError
from lexicon.g2p.table import MAX_LETTER_TABLE_LENGTH
from recognizer.exceptions import RecognizerError
from recognizer.pretrained import VOTING_MODEL, require_language_support
from transcribe.accounts.models import Role, User
from transcribe.core.exceptions import translate_message
from transcribe.corpus.models.collection import Collection, Visibility
from transcribe.corpus.selectors.collections import generate_unique_slug
from transcribe.corpus.services.collections import increment_dictionary_version
from transcribe.library.forms.draft_models import build_draft_model_choices
from transcribe.library.forms.fields import build_textarea_field
from transcribe.library.language_names import get_language_name
from transcribe.library.selectors import is_language_fixed
from transcribe.suggestions.services.queries import delete_collection_queries

# The `language` choice that enables `code`, `letters` and `like`.
OTHER_LANGUAGE = "other"
LANGUAGE_FIELDS = ("language", "code", "letters", "like")
BLANK_CHOICE = ("", "—")


class CollectionForm(forms.ModelForm):  # type: ignore[type-arg]
    description = build_textarea_field(_("Description"), _("A sentence or two for the library."))
    rights = build_textarea_field(_("Rights"), _("Each new recording starts with this statement."))
    visibility = forms.ChoiceField(
        label=_("Who may take part"),
        help_text=_(
            "The public hears only published recordings. Where it may correct, it also sees "
            "those that are in progress, unless they are locked or under embargo."
        ),
        choices=Visibility.choices,
        widget=forms.RadioSelect,
    )
    code = forms.RegexField(
        r"^[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8})*\Z",
        label=_("Language code"),
        help_text=_("Its ISO 639 code, such as rmc."),
        max_length=35,
        required=False,
        strip=True,
    )
    letters = build_textarea_field(
        _("Letter table"),
        _("A letter or a run of letters on each line, then its sound in IPA, such as: ch x"),
        MAX_LETTER_TABLE_LENGTH,
        row_count=8,
    )

    class Meta:
        model = Collection
        fields = ["name", "description", "visibility", "rights"]

    def __init__(self, collection: Collection, data: Any, mixed_language_count: int = 1) -> None:
        """Add at least `mixed_language_count` fields for mixed-in languages, and a spare one."""
        super().__init__(data, instance=collection)
        self.is_language_fixed = is_language_fixed(collection)
        mixed_field_count = max(len(collection.mixed), mixed_language_count) + 1
        self.mixed_field_names = [f"mixed_{index}" for index in range(mixed_field_count)]
        self._add_language_fields(collection)
        self._add_draft_model_field(collection)
        self.initial = {
            **self.initial,
            **dict(zip(self.mixed_field_names, collection.mixed, strict=False)),
            "language": OTHER_LANGUAGE if collection.letters else collection.language,
            "code": collection.language if collection.letters else "",
            "letters": collection.letters,
            "like": collection.like,
            "draft_model": collection.draft_model,
        }
        for name in LANGUAGE_FIELDS:
            self.fields[name].disabled = self.is_language_fixed

    @property
    def mixed_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.mixed_field_names]

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self._clean_language_settings(self.cleaned_data)
        language = self.instance.language if self.is_language_fixed else data.get("code")
        # Whisper may be selected for any language: without support, no draft is written.
        model_name = data.get("draft_model", "")
        if language and (model_name == VOTING_MODEL or is_parakeet_model(model_name)):
            try:
                require_language_support(model_name, language)
            except RecognizerError as error:
                self.add_error("draft_model", translate_message(error))
        return data

    def _clean_language_settings(self, data: dict[str, Any]) -> dict[str, Any]:
        if self.is_language_fixed or any(name not in data for name in LANGUAGE_FIELDS):
            return data
        if data["language"] != OTHER_LANGUAGE:
            if data["letters"]:
                message = _("To use a letter table, choose “Another language” at the list's end.")
                self.add_error("language", message)
            return data | {"code": data.get("language"), "like": ""}
        for name in ("code", "letters", "like"):
            if not data[name]:
                self.add_error(name, _("A language that is not in the list needs this."))
        if not self.errors:
            try:
                languages.load(data["code"], data["letters"], data["like"])
            except LexiconError as error:
                self.add_error("letters", translate_message(error))
        return data

    @transaction.atomic
    def create_collection(self, admin: User) -> Collection:
        collection = self.save_settings()
        collection.memberships.create(user=admin, role=Role.ADMIN)
        return collection

    @transaction.atomic
    def save_settings(self) -> Collection:
        collection: Collection = self.instance
        data = self.cleaned_data
        collection.draft_model = data["draft_model"]
        update_fields = [*self.Meta.fields, "draft_model", "mixed"]
        if not is_language_fixed(collection):
            collection.language = languages.load(data["code"], data["letters"], data["like"]).code
            collection.letters, collection.like = data["letters"], data["like"]
            update_fields += ["language", "letters", "like"]
        mixed_codes = dict.fromkeys(data[name] for name in self.mixed_field_names)
        collection.mixed = [code for code in mixed_codes if code not in ("", collection.language)]
        collection.slug = collection.slug or generate_unique_slug(collection.name)
        collection.save(update_fields=update_fields if collection.pk else None)
        increment_dictionary_version(collection.pk)
        if "visibility" in self.changed_data:
            delete_collection_queries(collection.pk)
        return collection

    def _add_language_fields(self, collection: Collection) -> None:
        choices = [BLANK_CHOICE, *_build_language_choices(collection)]
        self.fields["language"] = forms.ChoiceField(
            label=_("Language"),
            help_text=_("It cannot be changed once the collection has recordings."),
            choices=[*choices, (OTHER_LANGUAGE, _("Another language, with a letter table"))],
        )
        self.fields["like"] = forms.ChoiceField(
            label=_("Related language"),
            help_text=_("One that sounds much like it. The first model learns from its voice."),
            choices=choices,
            required=False,
        )
        for number, name in enumerate(self.mixed_field_names, 1):
            self.fields[name] = forms.ChoiceField(
                label=_("Language %(number)d") % {"number": number}, choices=choices, required=False
            )

    def _add_draft_model_field(self, collection: Collection) -> None:
        self.fields["draft_model"] = forms.ChoiceField(
            label=_("Draft model"),
            help_text=_(
                "It writes the first text for recordings that come without one. The times are "
                "for an hour of speech on one processor core; more cores take less."
            ),
            choices=build_draft_model_choices(collection),
            widget=forms.RadioSelect,
            required=False,
        )


def _build_language_choices(collection: Collection) -> list[tuple[str, str]]:
    """Return the available languages and those that `collection` uses, sorted by label."""
    main_code = "" if collection.letters else collection.language
    codes = {*languages.available(), main_code, collection.like, *collection.mixed} - {""}
    choices = ((code, f"{get_language_name(code)} ({code})") for code in codes)
    return sorted(choices, key=lambda choice: choice[1])
