from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.accounts.serializers import PersonSerializer
from transcribe.core.api.fields import StringListField
from transcribe.core.api.serializers import ReadOnlyModelSerializer, build_form_serializer
from transcribe.dictionary.forms import DictionaryFileForm, EntryForm, LetterTableForm
from transcribe.dictionary.models import (
    MAX_PHONES_LENGTH,
    MAX_SPOKEN_LENGTH,
    MAX_WORDFORM_LENGTH,
    Entry,
    LetterTableVersion,
)
from transcribe.dictionary.selectors.entries import ENTRY_FILTERS

NewEntrySerializer = build_form_serializer(EntryForm, "NewEntry")
DictionaryFileSerializer = build_form_serializer(DictionaryFileForm, "DictionaryFile")
NewLetterTableSerializer = build_form_serializer(LetterTableForm, "NewLetterTable")


class ExampleSerializer(serializers.Serializer[Any]):
    recording = serializers.IntegerField(source="edit.recording_id")
    start = serializers.FloatField()
    end = serializers.FloatField()


@extend_schema_serializer(component_name="ListedEntry")
class EntrySummarySerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="entry.pk", read_only=True)
    wordform = serializers.CharField(
        source="entry.wordform", max_length=MAX_WORDFORM_LENGTH, read_only=True
    )
    phones = serializers.CharField(
        source="entry.phones", max_length=MAX_PHONES_LENGTH, read_only=True
    )
    spoken = serializers.CharField(
        source="entry.spoken", max_length=MAX_SPOKEN_LENGTH, read_only=True
    )
    respelling = serializers.CharField(read_only=True)
    # DRF removes declared fields from the class, so this does not shadow `Field.source`.
    source = serializers.ChoiceField(  # type: ignore[assignment]
        Entry.Source.choices, source="entry.source", read_only=True
    )
    state = serializers.ChoiceField(Entry.State.choices, source="entry.state", read_only=True)
    taught_by = PersonSerializer(source="entry.taught_by", allow_null=True, read_only=True)
    confirmed_by = PersonSerializer(source="entry.confirmed_by", allow_null=True, read_only=True)
    created = serializers.DateTimeField(source="entry.created", read_only=True)
    times_chosen = serializers.IntegerField(
        source="choice_count", read_only=True, help_text="By the aligner, in applied edits."
    )
    example = ExampleSerializer(allow_null=True, read_only=True)


class EntryFilterSerializer(serializers.Serializer[Any]):
    q = serializers.CharField(default="", allow_blank=True, help_text="A part of the wordform.")
    show = serializers.ChoiceField(list(ENTRY_FILTERS), default="", allow_blank=True)


class ExportQuerySerializer(serializers.Serializer[Any]):
    flavour = serializers.ChoiceField(["mfa", "cmudict"], default="mfa")


@extend_schema_serializer(component_name="ImportedEntries")
class ImportResultSerializer(serializers.Serializer[Any]):
    added = serializers.IntegerField()
    left_out = serializers.IntegerField(help_text="Lines that could not be read.")


class LetterTableVersionSerializer(ReadOnlyModelSerializer):
    class Meta:
        model = LetterTableVersion
        fields = ["number", "letters", "created", "applied"]


class LetterTableStatusSerializer(serializers.Serializer[Any]):
    versions = LetterTableVersionSerializer(many=True, help_text="The last 20, newest first.")
    active_number = serializers.IntegerField(help_text="The version in use.")
    is_pending = serializers.BooleanField(
        help_text="Whether the job that applies the newest version is unfinished."
    )
    queued_recording_count = serializers.IntegerField(help_text="Still to be realigned.")
    error_message = serializers.CharField(help_text="Why the latest change failed, if it did.")
    outdated_wordforms = StringListField(
        help_text="Of the dictionary entries with a phone that the version in use lacks."
    )


class AlphabetSerializer(serializers.Serializer[Any]):
    characters = StringListField(help_text="The letter table's non-ASCII letters and marks.")
    warns_of_tone = serializers.BooleanField(
        help_text="Whether the spelling may mark tone, which verification ignores."
    )
    confusable = serializers.ListField(
        child=StringListField(),
        help_text="Groups of letters that verification does not distinguish.",
    )
    silent = StringListField(help_text="Letters that may have no phone.")
