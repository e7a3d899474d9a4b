from django.urls import path

from transcribe.team.api import (
    CollectionClaimViewSet,
    OwnClaimViewSet,
    ProgressViewSet,
    RecordingClaimViewSet,
    TodoViewSet,
)

urlpatterns = [
    path("me/claims/", OwnClaimViewSet.as_view({"get": "list"})),
    path("collections/<str:slug>/claims/", CollectionClaimViewSet.as_view({"get": "list"})),
    path("collections/<str:slug>/progress/", ProgressViewSet.as_view({"get": "retrieve"})),
    path("collections/<str:slug>/todo/", TodoViewSet.as_view({"get": "retrieve"})),
    path(
        "recordings/<int:pk>/claims/",
        RecordingClaimViewSet.as_view({"get": "list", "post": "create"}),
    ),
    path(
        "recordings/<int:pk>/claims/release/",
        RecordingClaimViewSet.as_view({"post": "release_recording"}),
    ),
]
