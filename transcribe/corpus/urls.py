from django.urls import path

from transcribe.corpus import views

urlpatterns = [
    path("r/<int:pk>/audio", views.serve_audio, name="audio"),
    path("r/<int:pk>/peaks", views.serve_peaks, name="peaks"),
    path("r/<int:pk>/download", views.download_original, name="download"),
    path("r/<int:pk>/clip", views.download_clip, name="clip"),
]
