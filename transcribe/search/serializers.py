"""The search parameters, which the page and the API share, and the API's responses."""

from dataclasses import dataclass, replace
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.accounts.current_user import get_current_user
from transcribe.catalog.models import MAX_VALUE_LENGTH
from transcribe.catalog.selectors.fields import get_visible_fields
from transcribe.catalog.serializers import FIRST_DAY_HELP_TEXT, PartialDateField
from transcribe.core.api.fields import IdField
from transcribe.core.api.pagination import PageQuerySerializer, PageSerializer
from transcribe.core.api.validation import validate_data
from transcribe.corpus.models import Recording
from transcribe.corpus.selectors.roles import get_visible_collections
from transcribe.corpus.selectors.visibility import get_all_visible_recordings
from transcribe.search.query.parser import MatchMode
from transcribe.search.selectors.scope import SearchScope
from transcribe.search.text.field_filters import build_field_filter

ORIGIN_LABELS = {"manual": _("Manual"), "automatic": _("Automatic")}


class QuerySerializer(serializers.Serializer[Any]):
    q = serializers.CharField(allow_blank=True, default="", help_text="What to look for.")
    collection = serializers.CharField(allow_blank=True, default="", help_text="Its slug.")


class MatchQuerySerializer(QuerySerializer):
    match = serializers.ChoiceField(MatchMode.choices, allow_blank=True, default="")


class RecordingQuerySerializer(QuerySerializer):
    recording = IdField(allow_null=True, default=None)
    since = PartialDateField(
        allow_null=True, default=None, help_text="Recorded in or after this day, month or year."
    )
    until = PartialDateField(
        allow_null=True, default=None, help_text="Recorded in or before this day, month or year."
    )
    field = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="A field's key or label, for each `value`.",
    )
    value = serializers.ListField(
        child=serializers.CharField(allow_blank=True, max_length=MAX_VALUE_LENGTH),
        required=False,
        help_text="Words that the `field` in the same position must contain.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs.get("field", ())) != len(attrs.get("value", ())):
            raise serializers.ValidationError(_("Give one “value” for each “field”."))
        return attrs


class CatalogQuerySerializer(MatchQuerySerializer, RecordingQuerySerializer):
    pass


class SearchParamsSerializer(CatalogQuerySerializer):
    speaker = serializers.CharField(allow_blank=True, default="", help_text="Their name.")
    origin = serializers.ChoiceField(list(ORIGIN_LABELS), allow_blank=True, default="")


class PagedSearchParamsSerializer(SearchParamsSerializer, PageQuerySerializer):
    pass


# Describes `Hit.to_dict`. The view uses that method directly, which is faster than serializing.
class HitSerializer(serializers.Serializer[Any]):
    collection = serializers.CharField()
    recording = serializers.IntegerField()
    title = serializers.CharField()
    date = serializers.DateField(allow_null=True, help_text=FIRST_DAY_HELP_TEXT)
    date_precision = serializers.ChoiceField(Recording.DatePrecision.choices)
    segment = serializers.IntegerField()
    speaker = serializers.CharField(allow_null=True)
    left = serializers.CharField()
    match = serializers.CharField()
    right = serializers.CharField()
    text = serializers.CharField(help_text="The three together.")
    word = serializers.CharField(help_text="The first of the match.")
    word_id = serializers.IntegerField()
    start = serializers.FloatField()
    end = serializers.FloatField()
    phones = serializers.CharField(help_text="With # between words.")
    manual = serializers.BooleanField()
    url = serializers.CharField(help_text="The editor, at this word.")


@extend_schema_serializer(component_name="Hits")
class HitPageSerializer(PageSerializer):
    exact = serializers.BooleanField(help_text="Whether `total` is the whole count.")
    unindexed = serializers.IntegerField(help_text="Recordings whose last changes are not in yet.")
    hits = HitSerializer(many=True)


class RecordingCountSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    title = serializers.CharField(source="name")
    hits = serializers.IntegerField(source="hit_count")


class SpeakerCountSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(allow_null=True)
    name = serializers.CharField()
    hits = serializers.IntegerField(source="hit_count")
    recording = serializers.IntegerField(
        source="recording_id", allow_null=True, help_text="Set for an unnamed label."
    )


@extend_schema_serializer(component_name="Counts")
class HitCountsSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField()
    recordings = RecordingCountSerializer(many=True)
    speakers = SpeakerCountSerializer(many=True)


@dataclass(frozen=True)
class SearchParams:
    query: str
    match_mode: MatchMode
    scope: SearchScope
    page: int
    page_size: int


def list_field_filters(request: HttpRequest) -> list[tuple[str, str]]:
    """Return the (field name, value) pairs of the query string that have a value."""
    pairs = zip(request.GET.getlist("field"), request.GET.getlist("value"), strict=False)
    return [(name.strip(), value.strip()) for name, value in pairs if value.strip()]


def parse_search_params(request: HttpRequest) -> SearchParams:
    """Validate the query string, and limit the scope to what the user may open.

    A collection that the user may not open gives no hits, like one that does not exist.
    """
    data = validate_data(PagedSearchParamsSerializer, request.GET)
    user = get_current_user(request)
    collections = get_visible_collections(user)
    if data["collection"]:
        collections = collections.filter(slug=data["collection"])
    scope = SearchScope(
        collections,
        recording_id=data["recording"],
        speaker_name=data["speaker"],
        since=data["since"] and data["since"].first_day,
        until=data["until"] and data["until"].last_day,
        manual=data["origin"] == "manual" if data["origin"] else None,
        recordings=get_all_visible_recordings(user),
    )
    if filters := list_field_filters(request):
        scope = replace(
            scope, recording_filter=build_field_filter(filters, get_visible_fields(user))
        )
    match_mode = MatchMode(data["match"] or MatchMode.INFLECTED)
    return SearchParams(data["q"], match_mode, scope, data["page"], data["page_size"])
