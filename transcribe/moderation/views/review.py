"""The review queue's page and its actions."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from transcribe.accounts.models import Role
from transcribe.accounts.permissions import require_account
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_page, redirect_with_query
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.review_queue import get_review_queue
from transcribe.corrections.services.undo import UndoSummary
from transcribe.moderation.selectors.review import get_review_item_or_404, summarize_review_items
from transcribe.moderation.services.review import approve_review_item, decline_review_item

PAGE_SIZE = 20


@require_safe
@redirect_if_login_required
def show_review_queue(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    page = get_page(request, get_review_queue(collection, request.GET.get("show", "")), PAGE_SIZE)
    summaries = summarize_review_items(list(page))
    context = {"collection": collection, "page": page, "summaries": summaries}
    return render(request, "moderation/review_queue.html", context)


@require_POST
@redirect_if_login_required
def approve_item(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    edit = get_review_item_or_404(get_authorized_collection(request, slug, Role.REVIEWER), pk)
    with flash_service_errors(request):
        approve_review_item(edit, require_account(request))
        messages.success(request, _describe_approval(edit))
    return redirect_with_query(request, "review", slug)


@require_POST
@redirect_if_login_required
def decline_item(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    edit = get_review_item_or_404(get_authorized_collection(request, slug, Role.REVIEWER), pk)
    with flash_service_errors(request):
        summary = decline_review_item(edit, require_account(request))
        messages.success(request, _describe_decline(edit, summary))
    return redirect_with_query(request, "review", slug)


def _describe_approval(edit: Edit) -> str:
    if edit.is_imported:
        return _("The imported text is confirmed.")
    return _("The edit is confirmed.") if edit.change_id else _("The edit is being applied.")


def _describe_decline(edit: Edit, summary: UndoSummary | None) -> str:
    if edit.is_imported:
        return _("The flagged words are now automatic text, which waits to be corrected.")
    if summary is None:
        return _("The rejection stands.")
    outcome = _("The edit is partly undone.") if summary.skipped_count else _("The edit is undone.")
    return " ".join([outcome, *summary.describe_caveats()])
