from django.urls import path

from transcribe.restrictions.api import RestrictionViewSet

urlpatterns = [
    path(
        "recordings/<int:pk>/restrictions/",
        RestrictionViewSet.as_view({"get": "list", "post": "create"}),
    ),
    path(
        "recordings/<int:pk>/restrictions/<int:restriction>/",
        RestrictionViewSet.as_view({"delete": "destroy"}),
    ),
    path(
        "recordings/<int:pk>/restrictions/<int:restriction>/end-date/",
        RestrictionViewSet.as_view({"post": "change_end_date"}),
    ),
    path(
        "recordings/<int:pk>/withdraw/", RestrictionViewSet.as_view({"post": "withdraw_recording"})
    ),
]
