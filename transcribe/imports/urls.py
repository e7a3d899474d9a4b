from django.urls import path

from transcribe.imports import views
from transcribe.imports.overwrite.views import overwrite_transcript

urlpatterns = [
    path("c/<str:slug>/recordings/", views.upload_files, name="upload"),
    path("r/<int:pk>/import/", views.import_transcript, name="recording_import"),
    path("r/<int:pk>/overwrite/", overwrite_transcript, name="recording_overwrite"),
]
