from django.urls import path

from transcribe.chapters.views import export_chapters_vtt

urlpatterns = [path("r/<int:pk>/chapters.vtt", export_chapters_vtt, name="chapters_vtt")]
