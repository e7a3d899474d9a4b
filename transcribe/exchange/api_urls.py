from django.urls import path

from transcribe.exchange.api import CollectionExportViewSet, RecordingExportViewSet

urlpatterns = [
    path("collections/<str:slug>/export/", CollectionExportViewSet.as_view({"get": "retrieve"})),
    path("recordings/<int:pk>/export/", RecordingExportViewSet.as_view({"get": "retrieve"})),
]
