from django.urls import path

from transcribe.exchange import views

urlpatterns = [
    path("c/<str:slug>/export/", views.show_collection_export, name="export"),
    path("r/<int:pk>/export/", views.show_recording_files, name="recording_export"),
]
