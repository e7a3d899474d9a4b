"""The search endpoints. They need no login: the scope has only what the caller may open."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.core.api.tags import SEARCH_TAG
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.core.downloads import (
    CSV_CONTENT_TYPE,
    ZIP_CONTENT_TYPE,
    build_download_response,
    iter_csv_chunks,
)
from transcribe.core.exceptions import translate_message
from transcribe.corpus.download_permissions import require_bulk_downloads
from transcribe.search.exceptions import IndexUnavailableError
from transcribe.search.exports import export_hit_clips, export_hits_csv
from transcribe.search.selectors.counts import (
    build_count_table,
    get_hit_collections,
    get_recording_counts,
    get_speaker_counts,
)
from transcribe.search.selectors.hits import Hit
from transcribe.search.serializers import (
    HitCountsSerializer,
    HitPageSerializer,
    PagedSearchParamsSerializer,
    SearchParams,
    SearchParamsSerializer,
    parse_search_params,
)
from transcribe.search.services.searching import SearchResults, open_search

FILE_RESPONSES = {(status.HTTP_200_OK, "*/*"): OpenApiTypes.BINARY}


class ServiceUnavailable(APIException):
    status_code = status.HTTP_503_SERVICE_UNAVAILABLE


@extend_schema(tags=[SEARCH_TAG])
class SearchViewSet(BaseViewSet):
    @extend_schema(
        operation_id="search",
        parameters=[PagedSearchParamsSerializer],
        responses=HitPageSerializer,
    )
    def list_hits(self, request: Request) -> Response:
        """One page of hits, in corpus order. On the first, `total` stops at 10,000."""
        params = parse_search_params(request)
        with _open_results(params) as results:
            page = results.get_page(params.page, params.page_size)
        return Response(
            {
                "total": page.total,
                "exact": page.is_total_exact,
                "more": page.has_more,
                "unindexed": results.stale_recording_count,
                "hits": [hit.to_dict() for hit in page.hits],
            }
        )

    @extend_schema(
        operation_id="search_counts",
        parameters=[SearchParamsSerializer],
        responses=HitCountsSerializer,
    )
    def count_hits(self, request: Request) -> Response:
        """The exact number of hits: in all, by recording and by speaker."""
        params = parse_search_params(request)
        with _open_results(params) as results:
            hit_counts = results.hit_counts
        counts = {
            "total": hit_counts.total(),
            "recordings": get_recording_counts(hit_counts, params.scope),
            "speakers": get_speaker_counts(hit_counts, params.scope),
        }
        return Response(HitCountsSerializer(counts).data)

    @extend_schema(
        operation_id="search_counts_csv",
        parameters=[SearchParamsSerializer],
        responses=FILE_RESPONSES,
    )
    def export_counts(self, request: Request) -> HttpResponseBase:
        """The number of hits of each speaker in each recording."""
        params = parse_search_params(request)
        with _open_results(params) as results:
            chunks = iter_csv_chunks(build_count_table(results.hit_counts, params.scope))
        return build_download_response(request, chunks, "counts.csv", CSV_CONTENT_TYPE)

    @extend_schema(
        operation_id="search_csv", parameters=[SearchParamsSerializer], responses=FILE_RESPONSES
    )
    def export_hits(self, request: Request) -> HttpResponseBase:
        """All hits, a row each."""
        return _stream_hits(request, export_hits_csv, "hits.csv", CSV_CONTENT_TYPE)

    @extend_schema(
        operation_id="search_clips", parameters=[SearchParamsSerializer], responses=FILE_RESPONSES
    )
    def export_clips(self, request: Request) -> HttpResponseBase:
        """All hits, each as a WAV file with a TextGrid."""
        return _stream_hits(request, export_hit_clips, "clips.zip", ZIP_CONTENT_TYPE)


@contextmanager
def _open_results(params: SearchParams) -> Iterator[SearchResults]:
    """Open a search, and convert a failure of the index to status 503."""
    try:
        with open_search(params.query, params.scope, params.match_mode) as results:
            yield results
    except IndexUnavailableError as error:
        raise ServiceUnavailable(translate_message(error)) from error


def _stream_hits(
    request: Request,
    export_hits: Callable[[Iterable[Hit], str], Iterator[bytes]],
    filename: str,
    content_type: str,
) -> HttpResponseBase:
    with _open_results(parse_search_params(request)) as results:
        if export_hits is export_hit_clips:
            for collection in get_hit_collections(results.hit_counts):
                require_bulk_downloads(request, collection)
        hits = results.iter_hits()
        # Query the index now, since an error cannot change the status once streaming has started.
        first_hits = list(islice(hits, 1))
    base_url = request.build_absolute_uri("/").rstrip("/")
    chunks = export_hits(chain(first_hits, hits), base_url)
    return build_download_response(request, chunks, filename, content_type)
