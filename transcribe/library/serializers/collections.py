"""Serializers for collections, their settings and their guides."""

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.accounts.serializers import RoleField
from transcribe.core.api.fields import StringListField
from transcribe.core.api.serializers import ReadOnlyModelSerializer, build_form_serializer
from transcribe.corpus.models.collection import Collection, Guide, Visibility
from transcribe.library.forms.collections import CollectionForm
from transcribe.library.forms.draft_models import DRAFT_MODEL_LABELS
from transcribe.library.forms.guides import GuideForm

MAX_MIXED_LANGUAGE_COUNT = 20
LANGUAGE_SETTINGS = ("language", "letters", "like")
SETTINGS_FIELDS = (
    "name",
    "description",
    "visibility",
    "rights",
    *LANGUAGE_SETTINGS,
    "mixed",
    "draft_model",
)


# Reads the annotations of `annotate_collection_totals`.
@extend_schema_serializer(component_name="ListedCollection")
class CollectionSerializer(ReadOnlyModelSerializer):
    recordings = serializers.IntegerField(source="recording_count")
    duration = serializers.FloatField(allow_null=True)
    share_checked = serializers.FloatField(
        source="checked_fraction", help_text="Of its speech, from 0 to 1."
    )

    class Meta:
        model = Collection
        fields = [
            "slug",
            "name",
            "description",
            "language",
            "visibility",
            "rights",
            "recordings",
            "duration",
            "share_checked",
        ]


@extend_schema_serializer(component_name="OpenedCollection")
class CollectionDetailSerializer(CollectionSerializer):
    role = RoleField(help_text="Yours.")

    class Meta(CollectionSerializer.Meta):
        fields = [*CollectionSerializer.Meta.fields, "role"]


class SettingsSerializer(ReadOnlyModelSerializer):
    mixed = StringListField()

    class Meta:
        model = Collection
        fields = ["slug", *SETTINGS_FIELDS]


SettingsInputSerializer = build_form_serializer(
    CollectionForm,
    "NewSettings",
    code=None,
    visibility=serializers.ChoiceField(Visibility.choices, required=False),
    language=serializers.CharField(help_text="Its code, such as cs."),
    like=serializers.CharField(
        required=False,
        allow_blank=True,
        help_text="With `letters`: the code of a language that sounds much like it.",
    ),
    mixed=StringListField(
        required=False,
        max_length=MAX_MIXED_LANGUAGE_COUNT,
        help_text="Languages that are mixed in.",
    ),
    draft_model=serializers.CharField(
        required=False,
        allow_blank=True,
        help_text=f"One of {', '.join(DRAFT_MODEL_LABELS)}. Empty for the default.",
    ),
)


class GuideVersionSerializer(ReadOnlyModelSerializer):
    class Meta:
        model = Guide
        fields = ["id", "text", "fillers", "created"]


GuideInputSerializer = build_form_serializer(GuideForm, "NewGuide")
