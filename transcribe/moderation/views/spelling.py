"""The page that previews, applies and undoes a spelling change."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from transcribe.accounts.models import Role
from transcribe.accounts.permissions import require_account
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_page, redirect_with_query
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.corrections.services.undo import undo_changes
from transcribe.moderation.forms import SpellingForm
from transcribe.moderation.selectors.spelling import (
    SpellingPlan,
    get_spelling_changes,
    plan_spelling_change,
)
from transcribe.moderation.services.spelling import apply_spelling_change


@redirect_if_login_required
def change_spelling(request: HttpRequest, slug: str) -> HttpResponse:
    """List earlier changes or, given `old` and `new`, preview (GET) or apply (POST) a change."""
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    form = SpellingForm(request.GET if "old" in request.GET else None)
    context: dict[str, Any] = {"collection": collection, "form": form}
    plan = None
    if form.is_valid():
        with flash_service_errors(request):
            plan = plan_spelling_change(collection, **form.cleaned_data)
    if plan is None:
        context["page"] = get_page(request, get_spelling_changes(collection).filter(words__gt=0))
        return render(request, "moderation/spelling.html", context)
    if request.method == "POST":
        with flash_service_errors(request):
            plan.check_digest(request.POST.get("digest", ""))
            word_count = apply_spelling_change(plan, require_account(request)).words
            message = ngettext("%d word was changed.", "%d words were changed.", word_count)
            messages.success(request, message % word_count)
            return redirect("spelling", slug)
    context |= _build_preview_context(request, plan)
    return render(request, "moderation/spelling.html", context)


@require_POST
@redirect_if_login_required
def undo_spelling_change(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    spelling_change = get_object_or_404(collection.spelling_changes, pk=pk)
    summary = undo_changes(spelling_change.changes.all(), require_account(request))
    messages.success(request, str(summary))
    return redirect_with_query(request, "spelling", slug)


def _build_preview_context(request: HttpRequest, plan: SpellingPlan) -> dict[str, Any]:
    changeable_count = len(plan.changeable_matches)
    return {
        "plan": plan,
        "changeable_count": changeable_count,
        "unchangeable_count": len(plan.matches) - changeable_count,
        "page": get_page(request, plan.preview_matches),
    }
