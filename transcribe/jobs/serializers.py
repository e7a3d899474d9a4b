from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.core.api.fields import IdField
from transcribe.core.api.serializers import ReadOnlyModelSerializer
from transcribe.jobs.models import Job
from transcribe.jobs.selectors import estimate_remaining_time
from transcribe.jobs.services.control import MOVE_OFFSETS, REMOVE_ACTION, STATE_ACTIONS


@extend_schema_serializer(component_name="ListedJob")
class JobSerializer(ReadOnlyModelSerializer):
    status = serializers.CharField(help_text="What it is doing, or its result, in one line.")
    seconds_left = serializers.SerializerMethodField(help_text="In the present step.")

    class Meta:
        model = Job
        fields = ["id", "kind", "recording", "state", "step", "progress", "status"]
        fields += ["seconds_left", "created", "finished"]

    def get_seconds_left(self, job: Job) -> float | None:
        remaining_time = estimate_remaining_time(job)
        return None if remaining_time is None else remaining_time.total_seconds()


class JobFilterSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(Job.Kind.choices, required=False)
    state = serializers.ChoiceField(Job.State.choices, required=False)
    recording = IdField(required=False)


class QueueActionSerializer(serializers.Serializer[Any]):
    action = serializers.ChoiceField(list(STATE_ACTIONS))


class ImportActionSerializer(serializers.Serializer[Any]):
    action = serializers.ChoiceField([*STATE_ACTIONS, *MOVE_OFFSETS, REMOVE_ACTION])
