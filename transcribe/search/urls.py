from django.urls import path

from transcribe.search import annotation_search, views

urlpatterns = [
    path("search/", views.show_search_page, name="search"),
    path("search/annotations/", annotation_search.show_annotation_search, name="annotation_search"),
]
