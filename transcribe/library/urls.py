from django.urls import path

from transcribe.library.views import collections, editor, guides, recordings

urlpatterns = [
    path("", collections.list_collections, name="library"),
    path("collections/new/", collections.create_collection, name="new_collection"),
    path("c/<str:slug>/", recordings.list_recordings, name="collection"),
    path("c/<str:slug>/settings/", collections.edit_settings, name="settings"),
    path("c/<str:slug>/guide/", guides.show_guide, name="guide"),
    path("c/<str:slug>/guide/edit/", guides.edit_guide, name="edit_guide"),
    path("r/<int:pk>/", editor.show_editor, name="recording"),
    path("r/<int:pk>/details/", recordings.show_details, name="details"),
    path("r/<int:pk>/trust/", recordings.trust_import, name="trust_import"),
]
