from django.urls import path

from transcribe.jobs import views

urlpatterns = [
    path("c/<str:slug>/imports/", views.show_import_queue, name="imports"),
    path("c/<str:slug>/imports/all/", views.control_import_queue, name="control_import_queue"),
    path("c/<str:slug>/imports/<int:pk>/", views.control_import_queue, name="control_import"),
]
