"""The list of a collection's books, and the pages of one."""

from collections.abc import Iterator

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from transcribe.accounts.models import Role
from transcribe.books.forms import BookForm, PassageForm
from transcribe.books.selectors.editions import get_listed_books, get_open_books, get_pages
from transcribe.books.services import update_book
from transcribe.core.exceptions import ServiceError
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_page
from transcribe.corpus.permissions import get_authorized_collection, get_request_access
from transcribe.search.text.terms import Excerpt


@require_safe
@redirect_if_login_required
def list_books(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug)
    is_admin = get_request_access(request, collection).role >= Role.ADMIN
    books = get_listed_books(collection, include_closed=is_admin)
    context = {"collection": collection, "is_admin": is_admin, "books": books}
    return render(request, "books/book_list.html", context)


@require_safe
@redirect_if_login_required
def show_book(request: HttpRequest, slug: str, book_id: int) -> HttpResponse:
    """Show a page, in which the parameters `start` and `end` mark a passage."""
    collection = get_authorized_collection(request, slug)
    book = get_object_or_404(get_open_books([collection]), pk=book_id)
    page = get_page(request, range(book.page_count), size=1)  # type: ignore[attr-defined]
    text = get_object_or_404(get_pages(book), number=page.number).text
    form = PassageForm(request.GET)
    passage = form.cleaned_data if form.is_valid() else {"start": 0, "end": 0}
    context = {
        "collection": collection,
        "book": book,
        "page": page,
        "paragraphs": list(_iter_marked_paragraphs(text, **passage)),
    }
    return render(request, "books/book_page.html", context)


@require_POST
@redirect_if_login_required
def change_book(request: HttpRequest, slug: str, book_id: int) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    book = get_object_or_404(get_listed_books(collection, include_closed=True), pk=book_id)
    form = BookForm(request.POST)
    with flash_service_errors(request):
        if not form.is_valid():
            raise ServiceError(str(form.errors["name"][0]))
        update_book(book, **form.cleaned_data)
        messages.success(request, _("Saved."))
    return redirect("books", slug)


def _iter_marked_paragraphs(text: str, start: int, end: int) -> Iterator[tuple[Excerpt, bool]]:
    """Yield each line of `text`, divided around its part of `text[start:end]`.

    The flag is True for the line in which that passage starts.
    """
    offset = 0
    for line in text.split("\n"):
        left, right = max(start - offset, 0), max(start - offset, end - offset, 0)
        is_first = offset <= start < offset + len(line)
        yield Excerpt(line[:left], line[left:right], line[right:]), is_first
        offset += len(line) + 1
