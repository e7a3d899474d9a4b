from django.urls import path

from transcribe.publishing.api import (
    PublicAccessViewSet,
    PublicationListViewSet,
    PublicationViewSet,
)

urlpatterns = [
    path(
        "recordings/<int:pk>/publication/",
        PublicationViewSet.as_view({"get": "retrieve", "patch": "partial_update"}),
    ),
    path(
        "collections/<str:slug>/publications/",
        PublicationListViewSet.as_view({"get": "list", "post": "update_many"}),
    ),
    path(
        "collections/<str:slug>/public-access/",
        PublicAccessViewSet.as_view({"get": "retrieve", "patch": "partial_update"}),
    ),
]
