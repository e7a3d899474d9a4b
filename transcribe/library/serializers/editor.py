"""The schema of the data that `build_editor_data` returns."""

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.accounts.serializers import PersonSerializer
from transcribe.corpus.serializers import RecordingProgressSerializer
from transcribe.dictionary.serializers import AlphabetSerializer


@extend_schema_serializer(component_name="OpenedRecording")
class EditorRecordingSerializer(RecordingProgressSerializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    duration = serializers.FloatField()
    collection = serializers.CharField()
    language = serializers.CharField()
    respells_in_letters = serializers.BooleanField(help_text="If not, its respellings are IPA.")
    alphabet = AlphabetSerializer()
    locked = serializers.BooleanField()
    user = PersonSerializer(allow_null=True, help_text="You.")
    can_edit = serializers.BooleanField()
    can_review = serializers.BooleanField()
    is_member = serializers.BooleanField(help_text="You have an assigned role.")
    cannot_edit = serializers.CharField(help_text="Why not.")
    position = serializers.FloatField(help_text="Where you left off.")
    urls = serializers.DictField(child=serializers.CharField(), help_text="For a browser.")
