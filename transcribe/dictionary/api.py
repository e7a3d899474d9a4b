"""Endpoints for a collection's dictionary."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from lexicon import dictionary
from transcribe.accounts.permissions import require_account
from transcribe.core.api.tags import DICTIONARY_TAG
from transcribe.core.api.validation import validate_data, validate_form
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.api_mixins import CollectionMixin
from transcribe.corpus.api_permissions import IsCollectionAdmin, IsCollectionReviewer
from transcribe.dictionary import services
from transcribe.dictionary.downloads import build_dictionary_download
from transcribe.dictionary.forms import DictionaryFileForm, EntryForm, LetterTableForm
from transcribe.dictionary.letter_table_services import save_letter_table
from transcribe.dictionary.models import Entry
from transcribe.dictionary.selectors.entries import build_entry_summaries, filter_entries
from transcribe.dictionary.selectors.letter_tables import get_letter_table_status
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.dictionary.serializers import (
    DictionaryFileSerializer,
    EntryFilterSerializer,
    EntrySummarySerializer,
    ExportQuerySerializer,
    ImportResultSerializer,
    LetterTableStatusSerializer,
    NewEntrySerializer,
    NewLetterTableSerializer,
)


@extend_schema(tags=[DICTIONARY_TAG])
class EntryViewSet(CollectionMixin, BaseViewSet):
    permission_classes = [IsCollectionReviewer]
    serializer_class = EntrySummarySerializer

    def get_queryset(self) -> QuerySet[Entry]:
        return self.collection.entries.all()

    @extend_schema(operation_id="list_entries", parameters=[EntryFilterSerializer])
    def list(self, request: Request, **kwargs: Any) -> Response:
        """The dictionary's entries, by wordform."""
        query = validate_data(EntryFilterSerializer, request.query_params)
        page = self.paginate_queryset(filter_entries(self.collection, query["q"], query["show"]))
        summaries = build_entry_summaries(self.collection, page or [])
        return self.get_paginated_response(self.get_serializer(summaries, many=True).data)

    @extend_schema(
        operation_id="add_entry",
        request=NewEntrySerializer,
        responses={201: EntrySummarySerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Add a pronunciation, by its respelling or by its phones."""
        lexicon_entry = self._parse_entry(validate_data(NewEntrySerializer, request.data))
        entry = services.add_entry(self.collection, lexicon_entry, require_account(request))
        return self._build_response(entry, status.HTTP_201_CREATED)

    @extend_schema(
        operation_id="fix_entry",
        request=NewEntrySerializer,
        responses={201: EntrySummarySerializer},
    )
    def replace_entry(self, request: Request, **kwargs: Any) -> Response:
        """Retire an entry, and add this one in its place."""
        data = validate_data(NewEntrySerializer, request.data)
        old_entry = self.get_object()
        entry = services.replace_entry(old_entry, self._parse_entry(data), require_account(request))
        return self._build_response(entry, status.HTTP_201_CREATED)

    @extend_schema(operation_id="confirm_entry", request=None)
    def confirm_entry(self, request: Request, **kwargs: Any) -> Response:
        """Put an entry in use for everyone."""
        entry = self.get_object()
        services.confirm_entry(entry, require_account(request))
        return self._build_response(entry)

    @extend_schema(operation_id="retire_entry", request=None)
    def retire_entry(self, request: Request, **kwargs: Any) -> Response:
        """Take an entry out of use."""
        entry = self.get_object()
        services.retire_entry(entry)
        return self._build_response(entry)

    @extend_schema(
        operation_id="import_dictionary",
        request=DictionaryFileSerializer,
        responses=ImportResultSerializer,
    )
    def import_dictionary(self, request: Request, **kwargs: Any) -> Response:
        """Import a dictionary file."""
        data = validate_data(DictionaryFileSerializer, request.data)
        form = validate_form(DictionaryFileForm(self.collection, data=data, files=data))
        added_count = services.import_entries(
            self.collection, form.lexicon_entries, require_account(request)
        )
        return Response({"added": added_count, "left_out": form.invalid_line_count})

    @extend_schema(
        operation_id="export_dictionary",
        parameters=[ExportQuerySerializer],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    def export_dictionary(self, request: Request, **kwargs: Any) -> HttpResponse:
        """The entries in use, as a dictionary file."""
        query = validate_data(ExportQuerySerializer, request.query_params)
        return build_dictionary_download(self.collection, query["flavour"])

    def _parse_entry(self, data: dict[str, Any]) -> dictionary.Entry:
        return validate_form(EntryForm(get_shared_lexicon(self.collection), data)).lexicon_entry

    def _build_response(self, entry: Entry, status_code: int = status.HTTP_200_OK) -> Response:
        entry.refresh_from_db()
        (summary,) = build_entry_summaries(self.collection, [entry])
        return Response(self.get_serializer(summary).data, status_code)


@extend_schema(tags=[DICTIONARY_TAG])
class LetterTableViewSet(CollectionMixin, BaseViewSet):
    permission_classes = [IsCollectionAdmin]
    serializer_class = LetterTableStatusSerializer

    @extend_schema(operation_id="get_letter_table")
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """The versions of the letter table, and the progress of a change."""
        return Response(self.get_serializer(get_letter_table_status(self.collection)).data)

    @extend_schema(
        operation_id="change_letter_table",
        request=NewLetterTableSerializer,
        responses={202: LetterTableStatusSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Save the next version of the letter table, and realign in the background.

        An unchanged table adds no version, and is realigned too.
        """
        self._require_letter_table()
        form = validate_form(LetterTableForm(validate_data(NewLetterTableSerializer, request.data)))
        save_letter_table(self.collection, form.cleaned_data["letters"], require_account(request))
        serializer = self.get_serializer(get_letter_table_status(self.collection))
        return Response(serializer.data, status.HTTP_202_ACCEPTED)

    def _require_letter_table(self) -> None:
        if not self.collection.letters:
            raise ServiceError("This collection's language has no letter table of its own.")
