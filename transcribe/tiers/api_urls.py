from django.urls import path

from transcribe.tiers.api import (
    AnnotationHistoryViewSet,
    AnnotationViewSet,
)

urlpatterns = [
    path(
        "recordings/<int:pk>/annotations/",
        AnnotationViewSet.as_view({"get": "get_updates", "post": "save_text"}),
    ),
    path("recordings/<int:pk>/tiers/", AnnotationViewSet.as_view({"post": "create_tier"})),
    path(
        "segments/<int:pk>/annotation-history/", AnnotationHistoryViewSet.as_view({"get": "list"})
    ),
]
