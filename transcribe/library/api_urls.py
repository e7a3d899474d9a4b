from django.urls import path

from transcribe.library.api.collections import (
    CollectionListViewSet,
    CollectionViewSet,
    GuideViewSet,
    SettingsViewSet,
)
from transcribe.library.api.editor import EditorRecordingViewSet, TranscriptViewSet
from transcribe.library.api.recordings import RecordingListViewSet, RecordingViewSet

urlpatterns = [
    path("collections/", CollectionListViewSet.as_view({"get": "list", "post": "create"})),
    path("collections/<str:slug>/", CollectionViewSet.as_view({"get": "retrieve"})),
    path(
        "collections/<str:slug>/settings/",
        SettingsViewSet.as_view({"get": "retrieve", "patch": "partial_update"}),
    ),
    path("collections/<str:slug>/guides/", GuideViewSet.as_view({"get": "list", "post": "create"})),
    path(
        "collections/<str:slug>/recordings/",
        RecordingListViewSet.as_view({"get": "list", "post": "upload_files"}),
        name="upload_api",
    ),
    path("recordings/<int:pk>/", EditorRecordingViewSet.as_view({"get": "retrieve"})),
    path(
        "recordings/<int:pk>/details/",
        RecordingViewSet.as_view({"get": "retrieve", "patch": "partial_update"}),
    ),
    path("recordings/<int:pk>/trust/", RecordingViewSet.as_view({"post": "trust_import"})),
    path("recordings/<int:pk>/transcript/", TranscriptViewSet.as_view({"get": "retrieve"})),
]
