from django.urls import include, path, re_path

from transcribe.dictionary import views

dictionary_patterns = [
    path("", views.list_entries, name="dictionary"),
    path("new/", views.edit_entry, name="new_entry"),
    path("import/", views.import_dictionary, name="import_dictionary"),
    re_path("^export/(?P<style>mfa|cmudict)/$", views.export_dictionary, name="export_dictionary"),
    path("<int:pk>/", views.edit_entry, name="fix_entry"),
    path("<int:pk>/confirm/", views.confirm_entry, name="confirm_entry"),
    path("<int:pk>/retire/", views.retire_entry, name="retire_entry"),
]

urlpatterns = [
    path("c/<str:slug>/dictionary/", include(dictionary_patterns)),
    path("c/<str:slug>/letters/", views.edit_letter_table, name="letter_table"),
]
