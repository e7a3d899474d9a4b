from django.urls import path

from transcribe.chapters.api import ChapterHistoryViewSet, ChapterViewSet, RecordingChapterViewSet

urlpatterns = [
    path(
        "recordings/<int:pk>/chapters/",
        RecordingChapterViewSet.as_view({"get": "list", "post": "create"}),
    ),
    path("recordings/<int:pk>/chapter-history/", ChapterHistoryViewSet.as_view({"get": "list"})),
    path("chapters/<int:pk>/", ChapterViewSet.as_view({"post": "save_content"})),
    path("chapters/<int:pk>/approve/", ChapterViewSet.as_view({"post": "approve"})),
]
