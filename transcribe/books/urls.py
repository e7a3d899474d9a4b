from django.urls import path

from transcribe.books import views

urlpatterns = [
    path("c/<str:slug>/books/", views.list_books, name="books"),
    path("c/<str:slug>/books/<int:book_id>/", views.show_book, name="book"),
    path("c/<str:slug>/books/<int:book_id>/settings/", views.change_book, name="change_book"),
]
