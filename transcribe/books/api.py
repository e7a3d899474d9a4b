"""Endpoints that open, read and search books."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.generics import get_object_or_404
from rest_framework.mixins import ListModelMixin
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.models import Role
from transcribe.books.models import Page
from transcribe.books.selectors.editions import get_listed_books, get_open_books, get_pages
from transcribe.books.selectors.hits import search_books
from transcribe.books.serializers import (
    BookHitSerializer,
    BookInputSerializer,
    BookPageSerializer,
    ReadableBookSerializer,
)
from transcribe.books.services import update_book
from transcribe.core.api.tags import COLLECTIONS_TAG
from transcribe.core.api.validation import validate_data
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.corpus.api_mixins import CollectionMixin
from transcribe.corpus.api_permissions import IsCollectionAdmin, IsCollectionListener
from transcribe.corpus.permissions import get_request_access
from transcribe.model_registry.models import Book
from transcribe.search.serializers import MatchQuerySerializer, parse_search_params
from transcribe.search.text.api import TextSearchViewSet


@extend_schema(tags=[COLLECTIONS_TAG])
@extend_schema_view(
    list=extend_schema(
        operation_id="list_readable_books",
        summary="The books that are open to readers. Admins get the closed ones too.",
    )
)
class ReadableBookViewSet(CollectionMixin, ListModelMixin, BaseViewSet):
    serializer_class = ReadableBookSerializer
    lookup_url_kwarg = "book_id"

    def get_permissions(self) -> list[BasePermission]:
        return [IsCollectionListener() if self.action == "list" else IsCollectionAdmin()]

    def get_queryset(self) -> QuerySet[Book]:
        is_admin = get_request_access(self.request, self.collection).role >= Role.ADMIN
        return get_listed_books(self.collection, include_closed=is_admin)

    @extend_schema(operation_id="change_book", request=BookInputSerializer)
    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        """Rename a book, open it to readers, or close it."""
        values = validate_data(BookInputSerializer, request.data, partial=True)
        update_book(self.get_object(), **values)
        return Response(ReadableBookSerializer(self.get_object()).data)


@extend_schema(tags=[COLLECTIONS_TAG])
@extend_schema_view(
    list=extend_schema(operation_id="list_book_pages", summary="The pages of an open book.")
)
class BookPageViewSet(CollectionMixin, ListModelMixin, BaseViewSet):
    permission_classes = [IsCollectionListener]
    serializer_class = BookPageSerializer

    def get_queryset(self) -> QuerySet[Page]:
        books = get_open_books([self.collection])
        return get_pages(get_object_or_404(books, pk=self.kwargs["book_id"]))


class BookSearchViewSet(TextSearchViewSet):
    serializer_class = BookHitSerializer

    @extend_schema(operation_id="search_books", parameters=[MatchQuerySerializer])
    def list(self, request: Request) -> Response:
        """Find words in the books that are open to readers."""
        params = parse_search_params(request)
        return self.build_page_response(
            search_books(params.query, params.scope.collections, params.match_mode)
        )
