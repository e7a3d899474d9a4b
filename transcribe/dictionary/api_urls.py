from django.urls import path
from rest_framework.parsers import MultiPartParser

from transcribe.dictionary.api import EntryViewSet, LetterTableViewSet

urlpatterns = [
    path(
        "collections/<str:slug>/dictionary/",
        EntryViewSet.as_view({"get": "list", "post": "create"}),
    ),
    path(
        "collections/<str:slug>/dictionary/<int:pk>/fix/",
        EntryViewSet.as_view({"post": "replace_entry"}),
    ),
    path(
        "collections/<str:slug>/dictionary/<int:pk>/confirm/",
        EntryViewSet.as_view({"post": "confirm_entry"}),
    ),
    path(
        "collections/<str:slug>/dictionary/<int:pk>/retire/",
        EntryViewSet.as_view({"post": "retire_entry"}),
    ),
    path(
        "collections/<str:slug>/dictionary/import/",
        EntryViewSet.as_view({"post": "import_dictionary"}, parser_classes=[MultiPartParser]),
    ),
    path(
        "collections/<str:slug>/dictionary/export/",
        EntryViewSet.as_view({"get": "export_dictionary"}),
    ),
    path(
        "collections/<str:slug>/letters/",
        LetterTableViewSet.as_view({"get": "retrieve", "post": "create"}),
    ),
]
