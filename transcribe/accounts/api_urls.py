from django.urls import path

from transcribe.accounts.api import TokenViewSet

urlpatterns = [
    path("tokens/", TokenViewSet.as_view({"get": "list", "post": "create"})),
    path("tokens/<int:pk>/", TokenViewSet.as_view({"delete": "destroy"})),
]
