"""Endpoints for collections, their settings and their guides."""

from typing import Any

from django.db.models import QuerySet, Value
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import ListModelMixin
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from timedtext.exceptions import Message
from transcribe.accounts.api_permissions import IsSiteAdmin
from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import COLLECTIONS_TAG
from transcribe.core.api.validation import validate_data, validate_form
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.api_mixins import CollectionMixin
from transcribe.corpus.api_permissions import IsCollectionAdmin, IsCollectionListener
from transcribe.corpus.models.collection import Collection, Guide
from transcribe.corpus.selectors.roles import get_effective_role, get_visible_collections
from transcribe.library.forms.collections import OTHER_LANGUAGE, CollectionForm
from transcribe.library.forms.guides import GuideForm
from transcribe.library.selectors import annotate_collection_totals
from transcribe.library.serializers.collections import (
    LANGUAGE_SETTINGS,
    SETTINGS_FIELDS,
    CollectionDetailSerializer,
    CollectionSerializer,
    GuideInputSerializer,
    GuideVersionSerializer,
    SettingsInputSerializer,
    SettingsSerializer,
)


@extend_schema(tags=[COLLECTIONS_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_collections", summary="The collections that you can open."
    )
)
class CollectionListViewSet(ListModelMixin, BaseViewSet):
    serializer_class = CollectionSerializer

    def get_permissions(self) -> list[BasePermission]:
        return [IsSiteAdmin()] if self.action == "create" else []

    def get_queryset(self) -> QuerySet[Collection]:
        user = get_current_user(self.request)
        return annotate_collection_totals(get_visible_collections(user), user)

    @extend_schema(
        operation_id="create_collection",
        request=SettingsInputSerializer,
        responses={201: SettingsSerializer},
    )
    def create(self, request: Request) -> Response:
        """Create a collection.

        It is private unless you say otherwise, and you become its admin.
        """
        values = validate_data(SettingsInputSerializer, request.data)
        form = _validate_settings(Collection(), values)
        collection = form.create_collection(require_account(request))
        return Response(SettingsSerializer(collection).data, status.HTTP_201_CREATED)


@extend_schema(tags=[COLLECTIONS_TAG])
class CollectionViewSet(CollectionMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]

    @extend_schema(operation_id="get_collection", responses=CollectionDetailSerializer)
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """A collection, with your role in it."""
        user = get_current_user(request)
        role = get_effective_role(self.collection, user)
        queryset = annotate_collection_totals(
            Collection.objects.filter(pk=self.collection.pk), user
        )
        collection = queryset.annotate(role=Value(int(role))).get()
        return Response(CollectionDetailSerializer(collection).data)


@extend_schema(tags=[COLLECTIONS_TAG])
class SettingsViewSet(CollectionMixin, BaseViewSet):
    permission_classes = [IsCollectionAdmin]

    @extend_schema(operation_id="get_settings", responses=SettingsSerializer)
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """A collection's settings."""
        return Response(SettingsSerializer(self.collection).data)

    @extend_schema(
        operation_id="change_settings",
        request=SettingsInputSerializer,
        responses=SettingsSerializer,
    )
    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        """Change the settings that you send."""
        values = validate_data(SettingsInputSerializer, request.data, partial=True)
        collection = _validate_settings(self.collection, values).save_settings()
        return Response(SettingsSerializer(collection).data)


@extend_schema(tags=[COLLECTIONS_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_guides",
        summary="The versions of the transcription guide. The first is in force.",
    )
)
class GuideViewSet(CollectionMixin, ListModelMixin, BaseViewSet):
    serializer_class = GuideVersionSerializer

    def get_permissions(self) -> list[BasePermission]:
        return [IsCollectionAdmin() if self.action == "create" else IsCollectionListener()]

    def get_queryset(self) -> QuerySet[Guide]:
        return self.collection.guides.order_by("-pk")

    @extend_schema(
        operation_id="write_guide",
        request=GuideInputSerializer,
        responses={200: GuideVersionSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Write the next version of the guide.

        A field that you leave out stays as it is. With no change, there is no new version.
        """
        values = validate_data(GuideInputSerializer, request.data)
        current_values = GuideForm(self.collection, None).initial
        form = validate_form(GuideForm(self.collection, {**current_values, **values}))
        return Response(GuideVersionSerializer(form.save_version()).data)


def _validate_settings(collection: Collection, values: dict[str, Any]) -> CollectionForm:
    """Return a valid form that holds the collection's current settings, updated with `values`."""
    current_values = {name: getattr(collection, name) for name in SETTINGS_FIELDS}
    data = current_values | values
    is_language_changed = any(data[name] != current_values[name] for name in LANGUAGE_SETTINGS)
    if data["letters"]:
        data |= {"language": OTHER_LANGUAGE, "code": data["language"]}
    form = CollectionForm(collection, data, len(data["mixed"]))
    data.update(zip(form.mixed_field_names, data["mixed"], strict=False))
    # The form disables these fields, so it would ignore the new values without an error.
    if form.is_language_fixed and collection.letters and data["letters"] != collection.letters:
        cause = Message("Post a new version of the table to the collection's letters/ endpoint.")
        raise ServiceError("%(field)s: %(cause)s", field="letters", cause=cause)
    if form.is_language_fixed and is_language_changed:
        cause = Message("It cannot be changed once the collection has recordings.")
        raise ServiceError("%(field)s: %(cause)s", field="language", cause=cause)
    return validate_form(form)
