from django.urls import path

from transcribe.speakers import api

urlpatterns = [
    path("recordings/<int:pk>/speakers/", api.RecordingSpeakerListViewSet.as_view({"get": "list"})),
    path(
        "recordings/<int:pk>/speakers/<int:speaker_id>/",
        api.RecordingSpeakerViewSet.as_view({"post": "set_name"}),
    ),
    path(
        "recordings/<int:pk>/diarization/",
        api.DetectionViewSet.as_view({"get": "retrieve", "post": "create"}),
    ),
    path("recordings/<int:pk>/rttm/", api.RttmViewSet.as_view({"post": "create"})),
]
