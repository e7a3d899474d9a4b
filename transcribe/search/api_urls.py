from django.urls import path

from transcribe.search.annotation_search import AnnotationSearchViewSet
from transcribe.search.api import SearchViewSet
from transcribe.search.text.api import CatalogSearchViewSet, ChapterSearchViewSet

urlpatterns = [
    path("search/", SearchViewSet.as_view({"get": "list_hits"})),
    path("search/counts/", SearchViewSet.as_view({"get": "count_hits"})),
    path(
        "search/counts.csv",
        SearchViewSet.as_view({"get": "export_counts"}),
        name="search_counts_csv",
    ),
    path("search/hits.csv", SearchViewSet.as_view({"get": "export_hits"}), name="search_csv"),
    path("search/clips.zip", SearchViewSet.as_view({"get": "export_clips"}), name="search_clips"),
    path("search/annotations/", AnnotationSearchViewSet.as_view({"get": "list"})),
    path("search/chapters/", ChapterSearchViewSet.as_view({"get": "list"})),
    path("search/recordings/", CatalogSearchViewSet.as_view({"get": "list"})),
]
