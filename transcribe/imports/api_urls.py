from django.urls import path

from transcribe.imports.api import TranscriptImportViewSet
from transcribe.imports.overwrite.api import OverwritePreviewViewSet, OverwriteViewSet

urlpatterns = [
    path(
        "recordings/<int:pk>/import/",
        TranscriptImportViewSet.as_view({"post": "import_transcript"}),
    ),
    path(
        "recordings/<int:pk>/overwrite/preview/",
        OverwritePreviewViewSet.as_view({"post": "compare_file"}),
    ),
    path("recordings/<int:pk>/overwrite/", OverwriteViewSet.as_view({"post": "queue_overwrite"})),
]
