from django.urls import include, path

from transcribe.moderation.api.history import (
    BulkUndoViewSet,
    ContributionViewSet,
    RecordingHistoryViewSet,
    RecordingLockViewSet,
)
from transcribe.moderation.api.review import ReviewQueueViewSet
from transcribe.moderation.api.spelling import SpellingChangeViewSet

review_patterns = [
    path("", ReviewQueueViewSet.as_view({"get": "list"})),
    path("<int:pk>/approve/", ReviewQueueViewSet.as_view({"post": "approve_item"})),
    path("<int:pk>/decline/", ReviewQueueViewSet.as_view({"post": "decline_item"})),
]
recording_patterns = [
    path("history/", RecordingHistoryViewSet.as_view({"get": "list"})),
    path("history/<int:revision>/undo/", RecordingHistoryViewSet.as_view({"post": "undo_change"})),
    path("lock/", RecordingLockViewSet.as_view({"post": "lock_recording"})),
    path("unlock/", RecordingLockViewSet.as_view({"post": "unlock_recording"})),
]
spelling_patterns = [
    path("preview/", SpellingChangeViewSet.as_view({"get": "preview_change"})),
    path("", SpellingChangeViewSet.as_view({"get": "list", "post": "create"})),
    path("<int:pk>/undo/", SpellingChangeViewSet.as_view({"post": "undo_change"})),
]
bulk_undo_patterns = [
    path("work/", BulkUndoViewSet.as_view({"get": "list"})),
    path("undo/", BulkUndoViewSet.as_view({"post": "undo_all_changes"})),
]

urlpatterns = [
    path("collections/<str:slug>/review/", include(review_patterns)),
    path("recordings/<int:pk>/", include(recording_patterns)),
    path("collections/<str:slug>/spelling/", include(spelling_patterns)),
    path("people/<int:pk>/", ContributionViewSet.as_view({"get": "get_totals"})),
    path("people/<int:pk>/history/", ContributionViewSet.as_view({"get": "list"})),
    path("collections/<str:slug>/people/<int:pk>/", include(bulk_undo_patterns)),
]
