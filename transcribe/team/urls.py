from django.urls import path

from transcribe.team import views

urlpatterns = [
    path("c/<str:slug>/todo/", views.show_todo_list, name="todo"),
    path("r/<int:pk>/claims/", views.manage_claims, name="claims"),
    path("r/<int:pk>/claim/", views.create_claim, name="claim"),
    path("r/<int:pk>/release/", views.delete_claim, name="release"),
]
