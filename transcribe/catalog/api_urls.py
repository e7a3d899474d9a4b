from django.urls import path

from transcribe.catalog.api import FieldViewSet

urlpatterns = [
    path("collections/<str:slug>/fields/", FieldViewSet.as_view({"get": "list", "post": "create"})),
    path(
        "collections/<str:slug>/fields/<int:field_id>/",
        FieldViewSet.as_view({"patch": "partial_update", "delete": "destroy"}),
    ),
]
