from django.urls import path

from transcribe.reader.api import ReadingViewSet

urlpatterns = [path("recordings/<int:pk>/reading/", ReadingViewSet.as_view({"get": "retrieve"}))]
