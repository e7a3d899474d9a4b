from django.urls import path

from transcribe.drafts.api import DraftViewSet

urlpatterns = [
    path(
        "recordings/<int:pk>/drafts/",
        DraftViewSet.as_view({"get": "list", "post": "create"}),
    ),
]
