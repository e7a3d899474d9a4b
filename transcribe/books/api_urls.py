from django.urls import path

from transcribe.books.api import BookPageViewSet, BookSearchViewSet, ReadableBookViewSet

urlpatterns = [
    path("collections/<str:slug>/readable-books/", ReadableBookViewSet.as_view({"get": "list"})),
    path(
        "collections/<str:slug>/readable-books/<int:book_id>/",
        ReadableBookViewSet.as_view({"patch": "partial_update"}),
    ),
    path(
        "collections/<str:slug>/readable-books/<int:book_id>/pages/",
        BookPageViewSet.as_view({"get": "list"}),
    ),
    path("search/books/", BookSearchViewSet.as_view({"get": "list"})),
]
