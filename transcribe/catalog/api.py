"""Endpoints that define a collection's fields."""

from typing import Any

from django.db.models import QuerySet
from django.forms import model_to_dict
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import DestroyModelMixin, ListModelMixin
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.catalog.forms import FieldForm
from transcribe.catalog.models import Field
from transcribe.catalog.selectors.fields import get_visible_fields
from transcribe.catalog.serializers import FieldInputSerializer, FieldSerializer
from transcribe.catalog.services.fields import delete_field, save_field
from transcribe.core.api.tags import COLLECTIONS_TAG
from transcribe.core.api.validation import validate_data, validate_form
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import CollectionMixin
from transcribe.corpus.api_permissions import IsCollectionAdmin, IsCollectionListener


@extend_schema(tags=[COLLECTIONS_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_fields",
        summary="The catalogue's fields. Only admins get the private ones.",
    ),
    destroy=extend_schema(operation_id="delete_field", summary="Delete a field and its values."),
)
class FieldViewSet(CollectionMixin, ListModelMixin, DestroyModelMixin, BaseViewSet):
    serializer_class = FieldSerializer
    lookup_url_kwarg = "field_id"

    def get_permissions(self) -> list[BasePermission]:
        return [IsCollectionListener() if self.action == "list" else IsCollectionAdmin()]

    def get_queryset(self) -> QuerySet[Field]:
        return get_visible_fields(get_current_user(self.request)).filter(collection=self.collection)

    @extend_schema(
        operation_id="add_field", request=FieldInputSerializer, responses={201: FieldSerializer}
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Add a field to the catalogue."""
        values = validate_data(FieldInputSerializer, request.data)
        field = _save_values(Field(collection=self.collection), values)
        return Response(FieldSerializer(field).data, status.HTTP_201_CREATED)

    @extend_schema(
        operation_id="change_field", request=FieldInputSerializer, responses=FieldSerializer
    )
    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        """Change the properties that you send. The key stays."""
        field = self.get_object()
        values = validate_data(FieldInputSerializer, request.data, partial=True)
        return Response(FieldSerializer(_save_values(field, model_to_dict(field) | values)).data)

    def perform_destroy(self, instance: Field) -> None:
        delete_field(instance)


def _save_values(field: Field, values: dict[str, Any]) -> Field:
    return save_field(validate_form(FieldForm(field, values)).instance)
