from contextlib import nullcontext, suppress
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from rest_framework.exceptions import ValidationError

from lexicon.exceptions import LexiconError
from transcribe.accounts.current_user import get_current_user
from transcribe.catalog.selectors.fields import get_visible_fields
from transcribe.chapters.selectors import search_chapters
from transcribe.core.api.exception_handler import handle_api_exception
from transcribe.core.exceptions import ServiceError
from transcribe.core.pages import get_page
from transcribe.corpus.download_permissions import can_download_in_bulk
from transcribe.corpus.models import Speaker
from transcribe.corpus.selectors.roles import get_visible_collections
from transcribe.corpus.selectors.visibility import get_visible_speakers
from transcribe.search.query.parser import MatchMode, parse_query
from transcribe.search.query.plans import iter_leaves
from transcribe.search.selectors.counts import (
    get_hit_collections,
    get_recording_counts,
    get_speaker_counts,
)
from transcribe.search.serializers import (
    ORIGIN_LABELS,
    SearchParams,
    list_field_filters,
    parse_search_params,
)
from transcribe.search.services.searching import open_search
from transcribe.search.text.catalog import search_catalog
from transcribe.search.text.field_filters import MAX_FILTER_COUNT, get_filter_labels
from transcribe.search.text.sections import get_section, get_section_page
from transcribe.tiers.selectors.annotations import search_annotations

# Neither the catalogue nor chapters have speakers, and books have no recordings.
SPEECH_FILTERS = ("speaker", "origin")
RECORDING_FILTERS = ("recording", "since", "until")
MAX_COUNT_ROWS = 20
MAX_SPEAKER_SUGGESTIONS = 500


@require_safe
def show_search_page(request: HttpRequest) -> HttpResponse:
    context = _build_form_context(request)
    try:
        params = parse_search_params(request)
        if params.scope.recording_id:
            context["recording"] = params.scope.get_recordings().first()
        if params.query and not get_section(request):
            context["annotation_hit_count"] = _count_annotation_hits(params)
            context |= _build_results_context(request, params)
        context |= _build_sections_context(request, params)
    except (ServiceError, LexiconError, ValidationError) as error:
        context["error_message"] = handle_api_exception(error, {}).data["detail"]  # type: ignore[union-attr]
    return render(request, "search/search.html", context)


def _has_parameter(request: HttpRequest, *names: str) -> bool:
    return any(map(request.GET.get, names))


def _has_recording_filter(request: HttpRequest) -> bool:
    return _has_parameter(request, *RECORDING_FILTERS) or bool(list_field_filters(request))


def _build_form_context(request: HttpRequest) -> dict[str, Any]:
    user = get_current_user(request)
    speakers = Speaker.objects.exclude_abandoned() & get_visible_speakers(user)
    speaker_names = speakers.filter(recording=None).order_by("name").values_list("name", flat=True)
    return {
        "query_params": request.GET,
        "has_filters": _has_recording_filter(request)
        or _has_parameter(request, "collection", *SPEECH_FILTERS),
        "match_modes": MatchMode.choices,
        "origin_labels": ORIGIN_LABELS,
        "collections": get_visible_collections(user),
        "speaker_names": speaker_names.distinct()[:MAX_SPEAKER_SUGGESTIONS],
        "field_labels": get_filter_labels(user),
        "field_filters": [*list_field_filters(request)[:MAX_FILTER_COUNT], ("", "")],
    }


def _build_sections_context(request: HttpRequest, params: SearchParams) -> dict[str, Any]:
    """Return the hits in the catalogue and in chapters, and whether to search the books."""
    section, fields = get_section(request), get_visible_fields(get_current_user(request))
    if not params.query:
        if not _has_recording_filter(request) or _has_parameter(request, *SPEECH_FILTERS):
            return {}
        hits = search_catalog("", params.scope, fields, params.match_mode)
        return {"recording_page": get_page(request, hits), "is_browsing": True}
    if not section and (params.page > 1 or _has_parameter(request, *SPEECH_FILTERS)):
        return {}
    context: dict[str, Any] = {"section": section}
    if section in ("", "recordings"):
        hits = search_catalog(params.query, params.scope, fields, params.match_mode)
        context["recording_page"] = get_section_page(request, hits)
    if section in ("", "chapters"):
        # A query with too many words for this search is still valid for speech.
        with nullcontext() if section else suppress(ServiceError):
            chapters = search_chapters(params.scope.get_recordings(), params.query)
            context["chapter_page"] = get_section_page(request, chapters)
    if section in ("", "books") and not _has_recording_filter(request):
        context["book_params"] = params
    return context


def _count_annotation_hits(params: SearchParams) -> int:
    """Return 0 for a query that is valid only for speech."""
    scope = params.scope
    try:
        return search_annotations(scope.get_recordings(), params.query, scope.speaker_name).count()
    except ServiceError:
        return 0


def _build_results_context(request: HttpRequest, params: SearchParams) -> dict[str, Any]:
    with open_search(params.query, params.scope, params.match_mode) as results:
        hit_counts = results.hit_counts
        page = Paginator(range(hit_counts.total()), params.page_size).get_page(params.page)
        hits = results.get_hits((page.number - 1) * params.page_size, params.page_size)
    phrases = iter_leaves(parse_query(params.query, params.match_mode))
    return {
        "page": page,
        "hits": hits,
        "can_download_clips": all(
            can_download_in_bulk(request, collection)
            for collection in get_hit_collections(hit_counts)
        ),
        "stale_recording_count": results.stale_recording_count,
        "recording_counts": get_recording_counts(hit_counts, params.scope),
        "speaker_counts": get_speaker_counts(hit_counts, params.scope),
        "filter_recording_id": params.scope.recording_id,
        "max_count_rows": MAX_COUNT_ROWS,
        "is_phonetic": any(
            phrase.match_mode in (MatchMode.SOUND, MatchMode.PHONES) for phrase in phrases
        ),
    }
