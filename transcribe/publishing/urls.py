from django.urls import path

from transcribe.publishing import views

urlpatterns = [
    path("r/<int:pk>/status/", views.manage_status, name="recording_status"),
    path("c/<str:slug>/publishing/", views.manage_publications, name="publishing"),
    path("c/<str:slug>/public-access/", views.edit_public_access, name="public_access"),
]
