from django.urls import path

from transcribe.corrections.api.edits import EditViewSet
from transcribe.corrections.api.operations import OperationViewSet

urlpatterns = [
    path("recordings/<int:pk>/edits/", EditViewSet.as_view({"post": "create"})),
    path("recordings/<int:pk>/operations/", OperationViewSet.as_view({"post": "create"})),
    path(
        "recordings/<int:pk>/operations/<uuid:key>/", OperationViewSet.as_view({"get": "retrieve"})
    ),
    path("edits/<uuid:key>/", EditViewSet.as_view({"get": "retrieve"})),
    path("edits/<uuid:key>/dispute/", EditViewSet.as_view({"post": "dispute_edit"})),
    path("edits/<uuid:key>/dismiss/", EditViewSet.as_view({"post": "dismiss_edit"})),
]
