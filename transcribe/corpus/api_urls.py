from django.urls import path

from transcribe.corpus.api.audio import AudioViewSet
from transcribe.corpus.api.segments import SegmentSpeakerViewSet, WordViewSet
from transcribe.corpus.api.speakers import SpeakerListViewSet, SpeakerViewSet

urlpatterns = [
    path("collections/<str:slug>/speakers/", SpeakerListViewSet.as_view({"get": "list"})),
    path("recordings/<int:pk>/audio/", AudioViewSet.as_view({"get": "get_audio"})),
    path("recordings/<int:pk>/original/", AudioViewSet.as_view({"get": "get_original"})),
    path("recordings/<int:pk>/peaks/", AudioViewSet.as_view({"get": "get_peaks"})),
    path("recordings/<int:pk>/clip/", AudioViewSet.as_view({"get": "get_clip"})),
    path("segments/<int:pk>/words/<int:word_id>/", WordViewSet.as_view({"get": "retrieve"})),
    path("segments/<int:pk>/speaker/", SegmentSpeakerViewSet.as_view({"post": "set_speaker"})),
    path("speakers/<int:pk>/", SpeakerViewSet.as_view({"patch": "partial_update"})),
]
