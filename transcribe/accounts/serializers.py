from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from transcribe.accounts.forms import TokenForm
from transcribe.accounts.models import NO_ROLE, Role, Token
from transcribe.core.api.serializers import ReadOnlyModelSerializer, build_form_serializer

ROLE_VALUES = {"none": NO_ROLE, **{role.name.lower(): role.value for role in Role}}
ROLE_NAMES = {value: name for name, value in ROLE_VALUES.items()}


class PersonSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField(source="*")


class RoleField(serializers.ChoiceField):
    def __init__(self, min_role: int = NO_ROLE, **kwargs: Any) -> None:
        names = [name for name, value in ROLE_VALUES.items() if value >= min_role]
        super().__init__(names, **kwargs)

    def to_internal_value(self, data: Any) -> Any:
        return ROLE_VALUES[super().to_internal_value(data)]

    def to_representation(self, value: Any) -> str:
        return ROLE_NAMES[value]


@extend_schema_serializer(component_name="ListedToken")
class TokenSerializer(ReadOnlyModelSerializer):
    class Meta:
        model = Token
        fields = ["id", "name", "created", "used"]
        extra_kwargs = {"used": {"help_text": "When it was last used, to within an hour."}}


@extend_schema_serializer(component_name="MadeToken")
class CreatedTokenSerializer(TokenSerializer):
    secret = serializers.SerializerMethodField(help_text="It is not shown again.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "secret"]

    def get_secret(self, token: Token) -> str:
        return str(self.context["secret"])


NewTokenSerializer = build_form_serializer(TokenForm, "NewToken")
