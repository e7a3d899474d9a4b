from django.urls import path

from transcribe.reader import views

urlpatterns = [
    path("r/<int:pk>/read/", views.show_reader, name="reader"),
    path("r/<int:pk>/embed/", views.show_embed, name="embed"),
]
