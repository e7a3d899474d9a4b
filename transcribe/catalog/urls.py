from django.urls import path

from transcribe.catalog import views

urlpatterns = [
    path("c/<str:slug>/fields/", views.list_fields, name="catalog_fields"),
    path("c/<str:slug>/fields/<int:field_id>/", views.edit_field, name="edit_field"),
    path("c/<str:slug>/fields/<int:field_id>/delete/", views.remove_field, name="delete_field"),
]
