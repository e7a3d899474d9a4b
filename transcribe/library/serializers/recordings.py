"""Serializers for a recording's details, and for the filters of the recording list."""

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from transcribe.catalog.serializers import FIRST_DAY_HELP_TEXT, PartialDateField, ValuesField
from transcribe.core.api.fields import SecondsField, StringListField
from transcribe.core.api.serializers import ReadOnlyModelSerializer, build_form_serializer
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.serializers import RECORDING_STATES
from transcribe.library.forms.recordings import RecordingFilterForm, RecordingForm


# The context's "statuses" and "values" must hold the results of `get_recording_statuses` and
# `get_values_by_recording`.
@extend_schema_serializer(component_name="Details")
class RecordingSerializer(ReadOnlyModelSerializer):
    collection = serializers.SlugRelatedField[Collection]("slug", read_only=True)
    checksum = serializers.CharField(help_text="SHA-256 of the original.")
    tags = StringListField()
    date = serializers.DateField(allow_null=True, help_text=FIRST_DAY_HELP_TEXT)
    fields = serializers.SerializerMethodField(  # type: ignore[assignment]
        "get_field_values", help_text="The values of the catalogue's fields, by key."
    )
    restricted = serializers.ListField(
        child=serializers.ListField(child=SecondsField()),
        help_text="Each passage's start and end.",
    )
    share_checked = serializers.FloatField(
        source="checked_fraction", help_text="Of its speech, from 0 to 1."
    )
    publication_status = serializers.ChoiceField(Recording.Status.choices, source="status")
    state = serializers.SerializerMethodField()
    status = serializers.SerializerMethodField(help_text="What its import is doing, in one line.")

    class Meta:
        model = Recording
        fields = [
            "id",
            "collection",
            "title",
            "date",
            "date_precision",
            "source",
            "rights",
            "tags",
            "fields",
            "filename",
            "checksum",
            "duration",
            "locked",
            "created",
            "revision",
            "share_checked",
            "state",
            "status",
            "publication_status",
            "embargo_until",
            "restricted",
            "withdrawn",
        ]

    @extend_schema_field(serializers.ChoiceField(RECORDING_STATES))
    def get_state(self, recording: Recording) -> str:
        return str(self.context["statuses"][recording.pk].state)

    def get_field_values(self, recording: Recording) -> dict[str, list[str]]:
        return {value.key: value.texts for value in self.context["values"][recording.pk]}

    def get_status(self, recording: Recording) -> str:
        return str(self.context["statuses"][recording.pk].message)


RecordingFilterSerializer = build_form_serializer(
    RecordingFilterForm, "Filters", tag=serializers.CharField(required=False)
)
RecordingInputSerializer = build_form_serializer(
    RecordingForm,
    "NewDetails",
    date=PartialDateField(
        allow_null=True, required=False, help_text="Also a month (1984-12) or a year (1984)."
    ),
    date_precision=serializers.ChoiceField(
        Recording.DatePrecision.choices, required=False, help_text="Reduces the date to this."
    ),
    tags=StringListField(required=False),
    fields=ValuesField(
        required=False,
        help_text="By key. Other fields keep their values, and an empty list removes one.",
    ),
)
