"""Template tags for the navigation of collection and recording pages."""

from typing import Any, NamedTuple

from django import template
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from transcribe.accounts.models import Role
from transcribe.books.selectors.editions import get_open_books
from transcribe.chapters.selectors import get_pending_chapters
from transcribe.comments.selectors import get_open_threads
from transcribe.corpus.download_permissions import can_download_in_bulk, can_download_originals
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.permissions import get_request_access
from transcribe.corrections.selectors.review_queue import get_review_queue
from transcribe.library.language_names import get_language_name

register = template.Library()
register.filter("language_name", get_language_name)

# URL name, label and required role. The admin pages are grouped under one "Manage" tab.
COLLECTION_PAGES = [
    ("collection", _("Recordings"), Role.LISTENER),
    ("todo", _("What needs doing"), Role.VOLUNTEER),
    ("guide", _("Guide"), Role.LISTENER),
    ("books", _("Books"), Role.LISTENER),
    ("export", _("Export"), Role.LISTENER),
    ("review", _("Review"), Role.REVIEWER),
    ("collection_comments", _("Comments"), Role.REVIEWER),
    ("spelling", _("Spelling"), Role.REVIEWER),
    ("dictionary", _("Dictionary"), Role.REVIEWER),
    ("members", _("People"), Role.REVIEWER),
    ("settings", _("Settings"), Role.ADMIN),
    ("publishing", _("Publishing"), Role.ADMIN),
    ("public_access", _("Public access"), Role.ADMIN),
    ("catalog_fields", _("Fields"), Role.ADMIN),
    ("letter_table", _("Letter table"), Role.ADMIN),
    ("test_sets", _("Test sets"), Role.REVIEWER),
    ("imports", _("Imports"), Role.ADMIN),
    ("training", _("Training"), Role.ADMIN),
]


class Tab(NamedTuple):
    url: str
    label: str
    is_current: bool
    badge_count: int = 0


@register.simple_tag(takes_context=True)
def get_access(context: template.RequestContext, collection: Collection) -> dict[str, bool]:
    """Return what the current user may do in `collection`, so that a page offers only that."""
    access = get_request_access(context.request, collection)
    return {
        "is_member": access.is_member,
        "is_admin": access.role >= Role.ADMIN,
        "can_download_originals": can_download_originals(context.request, collection),
    }


@register.inclusion_tag("library/tabs.html", name="collection_tabs", takes_context=True)
def render_collection_tabs(
    context: template.RequestContext, collection: Collection
) -> dict[str, Any]:
    role = get_request_access(context.request, collection).role
    urls = {
        url_name: reverse(url_name, args=[collection.slug])
        for url_name, _label, required_role in COLLECTION_PAGES
        if role >= required_role and _is_page_offered(context.request, collection, url_name)
    }
    request_path = context.request.get_full_path()
    current_url = max(filter(request_path.startswith, urls.values()), key=len, default="")
    tabs: list[Tab] = []
    admin_tabs: list[Tab] = []
    for url_name, label, required_role in COLLECTION_PAGES:
        if url := urls.get(url_name):
            tab = Tab(url, str(label), url == current_url, _count_open_items(collection, url_name))
            (admin_tabs if required_role == Role.ADMIN else tabs).append(tab)
    is_admin_page = any(tab.is_current for tab in admin_tabs)
    if admin_tabs:
        tabs.append(Tab(admin_tabs[0].url, gettext("Manage"), is_admin_page))
    return {"tabs": tabs, "admin_tabs": admin_tabs if is_admin_page else []}


def _count_open_items(collection: Collection, url_name: str) -> int:
    match url_name:
        case "review":
            return get_review_queue(collection, "").count()
        case "collection_comments":
            return get_open_threads(collection).count() + get_pending_chapters(collection).count()
    return 0


def _is_page_offered(request: HttpRequest, collection: Collection, url_name: str) -> bool:
    """Apply the conditions of the pages that need more than a role."""
    match url_name:
        case "letter_table":
            return bool(collection.letters)
        case "books":
            is_admin = get_request_access(request, collection).role >= Role.ADMIN
            return is_admin or get_open_books([collection]).exists()
        case "export":
            return can_download_in_bulk(request, collection)
    return True
