from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from scoring.report import CONDITIONS, LANGUAGE_AWARE
from transcribe.core.api.fields import MAX_INTEGER, StringListField
from transcribe.core.api.serializers import ReadOnlyModelSerializer, build_form_serializer
from transcribe.evaluation.forms import (
    FreezeForm,
    ImportForm,
    ProfileForm,
    ReferenceFixForm,
    RuleForm,
    SubmissionForm,
)
from transcribe.evaluation.models import StoredProfile, TestSet

# Request bodies

FreezeRequestSerializer = build_form_serializer(FreezeForm, "NewTestSet")
ImportRequestSerializer = build_form_serializer(ImportForm, "ImportedTestSet")
SubmissionRequestSerializer = build_form_serializer(SubmissionForm, "Hypotheses")
ReferenceFixSerializer = build_form_serializer(ReferenceFixForm, "FixedReference")
RuleSerializer = build_form_serializer(RuleForm, "Rule")
ProfileRequestSerializer = build_form_serializer(
    ProfileForm,
    "NewProfile",
    after=serializers.IntegerField(
        min_value=0,
        max_value=MAX_INTEGER - 1,
        default=0,
        help_text="The version that you started from, or 0 for a new profile.",
    ),
)


# Query parameters


class LeaderboardQuerySerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(min_value=1, required=False, help_text="Else the newest.")
    profile = serializers.CharField(
        required=False, help_text="A shipped one by its name, or an own one as NAME@VERSION."
    )


class LineQuerySerializer(LeaderboardQuerySerializer):
    condition = serializers.ChoiceField(CONDITIONS, default=LANGUAGE_AWARE)
    all = serializers.BooleanField(default=False, help_text="Also the lines without an error.")


class BreakdownQuerySerializer(LeaderboardQuerySerializer):
    by = serializers.CharField(
        default="word-type", help_text="speaker, recording, tag, word-type, or an attribute."
    )


class ExportQuerySerializer(LeaderboardQuerySerializer):
    audio = serializers.BooleanField(default=False, help_text="A zipped audiofolder.")


# Responses


@extend_schema_serializer(component_name="ListedTestSet")
class TestSetSerializer(ReadOnlyModelSerializer):
    newest = serializers.IntegerField(
        source="latest_version_number", help_text="Its newest version's number."
    )
    systems = serializers.IntegerField(source="system_count")

    class Meta:
        model = TestSet
        fields = ["id", "name", "imported", "newest", "systems"]


@extend_schema_serializer(component_name="TestVersion")
class VersionSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="test_set_id", help_text="The test set's.")
    number = serializers.IntegerField()
    left_out = serializers.DictField(child=serializers.IntegerField(), help_text="By reason.")


class ErrorCountsSerializer(serializers.Serializer[Any]):
    length = serializers.IntegerField(help_text="The reference's.")
    substitutions = serializers.IntegerField()
    deletions = serializers.IntegerField()
    insertions = serializers.IntegerField()
    rate = serializers.FloatField()


class IntervalSerializer(serializers.Serializer[Any]):
    low = serializers.FloatField()
    high = serializers.FloatField()
    unit = serializers.CharField(help_text="What was resampled.")


@extend_schema_serializer(component_name="Figures")
class ConditionMetricsSerializer(serializers.Serializer[Any]):
    words = ErrorCountsSerializer()
    characters = ErrorCountsSerializer()
    interval = IntervalSerializer(allow_null=True)


class PairedTestSerializer(serializers.Serializer[Any]):
    difference = serializers.FloatField()
    interval = IntervalSerializer()
    p = serializers.FloatField()


@extend_schema_serializer(component_name="Standing")
class LeaderboardRowSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="submission_id")
    system = serializers.CharField()
    strict = ConditionMetricsSerializer()
    aware = ConditionMetricsSerializer(source="language_aware")
    test = PairedTestSerializer(
        source="comparison", allow_null=True, help_text="Against the first."
    )
    missing = serializers.IntegerField(
        source="missing_count", help_text="Clips without a hypothesis."
    )
    suggests_leakage = serializers.BooleanField()


class LeaderboardSerializer(serializers.Serializer[Any]):
    version = VersionSerializer()
    profile = serializers.CharField(source="profile.label")
    seconds = serializers.FloatField(source="statistics.duration_seconds", allow_null=True)
    short = serializers.BooleanField(source="is_too_short", help_text="Under 2 hours.")
    confirmed_share = serializers.FloatField(
        source="statistics.confirmed_fraction", allow_null=True
    )
    words_changed_a_minute = serializers.FloatField(
        source="changed_words_per_minute", allow_null=True
    )
    editing_seconds_a_minute = serializers.FloatField(
        source="editing_seconds_per_minute", allow_null=True
    )
    speakers = serializers.DictField(
        source="statistics.is_trained_by_speaker",
        child=serializers.BooleanField(),
        help_text="By name: whether training heard them.",
    )
    standings = LeaderboardRowSerializer(source="get_rows", many=True)


@extend_schema_serializer(component_name="System")
class SubmissionSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    system = serializers.CharField()


class ScoredLineSerializer(serializers.Serializer[Any]):
    clip = serializers.IntegerField(source="clip.pk")
    id = serializers.CharField(source="clip.key")
    reference = serializers.CharField(source="clip.text")
    hypothesis = serializers.CharField(allow_null=True)
    words = ErrorCountsSerializer(source="result.words")
    diff = serializers.ListField(
        source="result.alignment.iter_columns",
        child=StringListField(),
        help_text="Each column is C, S, D or I, the reference's word, and the hypothesis's.",
    )


class BreakdownSerializer(serializers.Serializer[Any]):
    strict = serializers.DictField(child=ErrorCountsSerializer())
    aware = serializers.DictField(child=ErrorCountsSerializer())


class ProposalSerializer(serializers.Serializer[Any]):
    reference = serializers.CharField()
    hypothesis = serializers.CharField()
    times = serializers.IntegerField()
    kind = serializers.CharField()
    proper_noun = serializers.BooleanField()


@extend_schema_serializer(component_name="OwnProfile")
class StoredProfileSerializer(ReadOnlyModelSerializer):
    class Meta:
        model = StoredProfile
        fields = ["name", "version", "text", "created"]


@extend_schema_serializer(component_name="TestSpeaker")
class SpeakerStatusSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="speaker.pk")
    name = serializers.CharField(source="speaker.name")
    reserved = serializers.BooleanField(source="is_reserved")
    heard_in_training = serializers.BooleanField(source="is_trained_on")
