"""Endpoints that read, write and resolve comments."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.mixins import ListModelMixin
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.comments.models import Comment
from transcribe.comments.permissions import (
    get_authorized_comment,
    get_deletable_comment,
    get_or_create_comment_author,
    get_viewer,
)
from transcribe.comments.selectors import get_collection_threads, get_readable_threads
from transcribe.comments.serializers import (
    CommentSerializer,
    NewReplySerializer,
    NewThreadSerializer,
    ThreadFilterSerializer,
    ThreadSerializer,
)
from transcribe.comments.services import (
    create_comment,
    create_reply,
    delete_comments,
    set_thread_resolved,
)
from transcribe.core.api.tags import NOTES_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import CollectionMixin, RecordingMixin
from transcribe.corpus.api_permissions import IsCollectionListener, IsCollectionReviewer
from transcribe.corpus.permissions import MAX_PRIMARY_KEY


class BaseCommentViewSet(BaseViewSet):
    serializer_class: type[CommentSerializer] = ThreadSerializer
    collection: Any

    def get_serializer_context(self) -> dict[str, Any]:
        # drf-spectacular sets this attribute on a view that has no URL parameters.
        if getattr(self, "swagger_fake_view", False):
            return {}
        return {"viewer": get_viewer(self.request, self.collection)}


@extend_schema(tags=[NOTES_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_comments",
        summary="A recording's comments, by time. The public gets only its own.",
    )
)
class RecordingCommentViewSet(RecordingMixin, ListModelMixin, BaseCommentViewSet):
    permission_classes = [IsCollectionListener]

    def get_queryset(self) -> QuerySet[Comment]:
        return get_readable_threads(self.recording, get_current_user(self.request))

    @extend_schema(
        operation_id="create_comment",
        request=NewThreadSerializer,
        responses={201: ThreadSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Leave a comment or a question on a passage."""
        fields = validate_data(NewThreadSerializer, request.data)
        author = get_or_create_comment_author(request, self.collection)
        thread = create_comment(self.recording, author, **fields)
        return Response(self.get_serializer(thread).data, 201)


@extend_schema(tags=[NOTES_TAG])
class CommentViewSet(RecordingMixin, BaseCommentViewSet):
    serializer_class = CommentSerializer

    def get_permissions(self) -> Sequence[BasePermission]:
        is_review = self.action in ("resolve", "reopen")
        return [IsCollectionReviewer() if is_review else IsCollectionListener()]

    def get_recording_id(self) -> int | None:
        comments = Comment.objects.filter(pk=min(self.kwargs["pk"], MAX_PRIMARY_KEY))
        return comments.values_list("recording", flat=True).first()

    @extend_schema(
        operation_id="reply_to_comment",
        request=NewReplySerializer,
        responses={201: CommentSerializer},
    )
    def reply(self, request: Request, pk: int) -> Response:
        """Reply to a comment. Unless you are a reviewer, this reopens it."""
        thread = get_authorized_comment(request, pk).thread
        fields = validate_data(NewReplySerializer, request.data)
        author = get_or_create_comment_author(request, self.collection)
        return Response(self.get_serializer(create_reply(thread, author, **fields)).data, 201)

    @extend_schema(operation_id="resolve_comment", request=None, responses={204: None})
    def resolve(self, request: Request, pk: int) -> Response:
        """Mark a comment as resolved."""
        set_thread_resolved(get_authorized_comment(request, pk).thread, is_resolved=True)
        return Response(status=204)

    @extend_schema(operation_id="reopen_comment", request=None, responses={204: None})
    def reopen(self, request: Request, pk: int) -> Response:
        """Mark a resolved comment as open."""
        set_thread_resolved(get_authorized_comment(request, pk).thread, is_resolved=False)
        return Response(status=204)

    @extend_schema(operation_id="delete_comment", request=None, responses={204: None})
    def destroy(self, request: Request, pk: int) -> Response:
        """Delete your own comment or, as a reviewer, anyone's."""
        delete_comments(Comment.objects.filter(pk=get_deletable_comment(request, pk).pk))
        return Response(status=204)


@extend_schema(tags=[NOTES_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_collection_comments",
        summary="A collection's open comments, oldest first, or its resolved ones, newest first.",
        parameters=[ThreadFilterSerializer],
    )
)
class CollectionCommentViewSet(CollectionMixin, ListModelMixin, BaseCommentViewSet):
    permission_classes = [IsCollectionReviewer]

    def get_queryset(self) -> QuerySet[Comment]:
        params = validate_data(ThreadFilterSerializer, self.request.query_params)
        return get_collection_threads(self.collection, is_resolved=params["resolved"])
