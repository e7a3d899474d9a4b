from django.urls import path

from transcribe.comments.api import (
    CollectionCommentViewSet,
    CommentViewSet,
    RecordingCommentViewSet,
)

urlpatterns = [
    path(
        "recordings/<int:pk>/comments/",
        RecordingCommentViewSet.as_view({"get": "list", "post": "create"}),
    ),
    path("comments/<int:pk>/replies/", CommentViewSet.as_view({"post": "reply"})),
    path("comments/<int:pk>/resolve/", CommentViewSet.as_view({"post": "resolve"})),
    path("comments/<int:pk>/reopen/", CommentViewSet.as_view({"post": "reopen"})),
    path("comments/<int:pk>/delete/", CommentViewSet.as_view({"post": "destroy"})),
    path("collections/<str:slug>/comments/", CollectionCommentViewSet.as_view({"get": "list"})),
]
