from typing import Any

from django import template

from transcribe.books.selectors.hits import search_books
from transcribe.core.exceptions import ServiceError, translate_message
from transcribe.search.serializers import SearchParams
from transcribe.search.text.sections import get_section, get_section_page

register = template.Library()


@register.inclusion_tag("books/hits.html", name="book_hits", takes_context=True)
def render_book_hits(context: template.RequestContext, params: SearchParams) -> dict[str, Any]:
    """Render the search page's section for books."""
    request = context.request
    try:
        hits = search_books(params.query, params.scope.collections, params.match_mode)
    except ServiceError as error:
        return {"error_message": translate_message(error)}
    return {"page": get_section_page(request, hits), "section": get_section(request)}
