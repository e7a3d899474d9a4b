from django.urls import path

from transcribe.speakers import views

urlpatterns = [
    path("r/<int:pk>/speakers/", views.show_speakers, name="recording_speakers"),
    path("r/<int:pk>/speakers/<int:speaker_id>/", views.set_speaker_name, name="name_speaker"),
    path("r/<int:pk>/speakers/detect/", views.detect_speakers, name="detect_speakers"),
    path("r/<int:pk>/speakers/rttm/", views.upload_rttm, name="import_rttm"),
]
