from django.urls import path

from transcribe.suggestions.api import AlternativeViewSet, RepetitionViewSet

urlpatterns = [
    path(
        "segments/<int:pk>/words/<int:word_id>/alternatives/",
        AlternativeViewSet.as_view({"get": "retrieve"}),
    ),
    path("edits/<uuid:key>/repetitions/", RepetitionViewSet.as_view({"get": "retrieve"})),
]
