"""The sections of the search page that accompany the hits in speech.

The first page previews each one. The parameter `in` shows one section alone, with all its pages.
"""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from transcribe.core.pages import get_page

SECTIONS = ("recordings", "chapters", "books")
PREVIEW_HIT_COUNT = 3


def get_section(request: HttpRequest) -> str:
    """Return the section that is shown alone, or ""."""
    return section if (section := request.GET.get("in", "")) in SECTIONS else ""


def get_section_page(request: HttpRequest, hits: Any) -> Page[Any]:
    if get_section(request):
        return get_page(request, hits)
    return Paginator(hits, PREVIEW_HIT_COUNT).page(1)
