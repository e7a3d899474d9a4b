from django.urls import path

from transcribe.video import views

urlpatterns = [
    path("r/<int:pk>/video", views.show_video_status, name="video"),
    path("r/<int:pk>/video/<int:index>", views.serve_video_chunk, name="video_chunk"),
]
