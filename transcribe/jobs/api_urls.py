from django.urls import path

from transcribe.jobs.api import ImportQueueViewSet, JobViewSet

urlpatterns = [
    path("collections/<str:slug>/jobs/", JobViewSet.as_view({"get": "list"}), name="jobs_api"),
    path("collections/<str:slug>/jobs/<int:pk>/", JobViewSet.as_view({"get": "retrieve"})),
    path("collections/<str:slug>/imports/", ImportQueueViewSet.as_view({"get": "list"})),
    path(
        "collections/<str:slug>/imports/steer/",
        ImportQueueViewSet.as_view({"post": "control_queue"}),
    ),
    path(
        "collections/<str:slug>/imports/<int:pk>/steer/",
        ImportQueueViewSet.as_view({"post": "control_job"}),
    ),
]
