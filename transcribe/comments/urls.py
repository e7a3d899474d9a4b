from django.urls import path

from transcribe.comments import views

urlpatterns = [
    path("r/<int:pk>/comments/", views.manage_recording_comments, name="recording_comments"),
    path("c/<str:slug>/comments/", views.show_collection_comments, name="collection_comments"),
    path("comments/<int:pk>/", views.manage_thread, name="comment"),
    path(
        "comments/<int:pk>/resolve/",
        views.set_resolved,
        {"is_resolved": True},
        name="resolve_comment",
    ),
    path(
        "comments/<int:pk>/reopen/",
        views.set_resolved,
        {"is_resolved": False},
        name="reopen_comment",
    ),
    path("comments/<int:pk>/delete/", views.delete_comment, name="delete_comment"),
]
