"""Pages that list and undo changes, by recording or by user, and the action that locks."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.accounts.permissions import require_account
from transcribe.chapters.selectors import get_chapters_last_changed_by
from transcribe.comments.selectors import get_comments_by
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_page, redirect_with_query
from transcribe.corpus.models.change import Change
from transcribe.corpus.permissions import (
    get_authorized_collection,
    get_authorized_recording,
    get_edit_denial_reason,
    require_membership,
)
from transcribe.corpus.selectors.roles import get_collections_with_role, get_effective_role
from transcribe.corrections.selectors.changes import UNDOABLE_KINDS
from transcribe.members.password_reset import can_reset_password
from transcribe.members.permissions import get_authorized_user
from transcribe.moderation.permissions import get_authorized_change, get_outranked_user
from transcribe.moderation.selectors.contributions import (
    compute_contribution_totals,
    get_unapplied_edits,
    get_undoable_changes,
    get_visible_contributions,
    get_visible_undoable_changes,
)
from transcribe.moderation.selectors.history import order_for_history, summarize_changes
from transcribe.moderation.services.history import (
    set_recording_locked,
    undo_single_change,
    undo_user_changes,
)
from transcribe.tiers.selectors.annotations import get_last_typed_by

PAGE_SIZE = 30


@require_safe
@redirect_if_login_required
def show_history(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk)
    require_membership(request, recording.collection)
    viewer = get_current_user(request)
    role = get_effective_role(recording.collection, viewer)
    context = {
        **_build_change_list_context(request, recording.changes.all()),
        "recording": recording,
        "editing_user": None if get_edit_denial_reason(recording, role) else viewer,
        "is_reviewer": role >= Role.REVIEWER,
        "undoable_kinds": UNDOABLE_KINDS,
    }
    return render(request, "moderation/history.html", context)


@require_POST
@redirect_if_login_required
def undo_change(request: HttpRequest, pk: int, revision: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.VOLUNTEER)
    change = get_authorized_change(request, recording, revision)
    with flash_service_errors(request):
        messages.success(request, str(undo_single_change(change, get_current_user(request))))
    return redirect_with_query(request, "history", pk)


@require_POST
@redirect_if_login_required
def set_lock(request: HttpRequest, pk: int, is_locked: bool) -> HttpResponse:
    set_recording_locked(get_authorized_recording(request, pk, Role.REVIEWER), is_locked)
    if is_locked:
        messages.success(request, _("Only reviewers can change it now."))
    else:
        messages.success(request, _("Volunteers can correct it."))
    return redirect("details", pk)


@require_safe
@redirect_if_login_required
def show_contributions(request: HttpRequest, pk: int) -> HttpResponse:
    contributor = get_authorized_user(request, pk)
    viewer = get_current_user(request)
    changes = get_visible_contributions(viewer, contributor)
    moderated_collections = get_collections_with_role(viewer, Role.REVIEWER)
    context = {
        **_build_change_list_context(request, changes),
        "contributor": contributor,
        "collection_totals": compute_contribution_totals(changes),
        "moderated_slugs": set(moderated_collections.values_list("slug", flat=True)),
        "can_reset_password": viewer is not None and can_reset_password(viewer, contributor),
        "sends_mail": settings.SENDS_MAIL,
    }
    return render(request, "moderation/contributions.html", context)


@redirect_if_login_required
def undo_all_changes(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    """Preview (GET) or perform (POST) the undo of all changes by the user `pk`."""
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    contributor = get_outranked_user(request, collection, pk)
    if request.method == "POST":
        with flash_service_errors(request):
            reviewer, block = require_account(request), "block" in request.POST
            summary = undo_user_changes(contributor, collection, reviewer, block)
            messages.success(request, str(summary))
        return redirect("member", slug, pk)
    all_changes = get_undoable_changes(contributor, collection)
    context = {
        **_build_change_list_context(
            request, get_visible_undoable_changes(contributor, collection)
        ),
        "collection": collection,
        "contributor": contributor,
        "withdrawn_count": all_changes.filter(recording__withdrawn=True).count(),
        "annotation_count": get_last_typed_by(contributor, collection).count(),
        "chapter_count": get_chapters_last_changed_by(contributor, collection).count(),
        "comment_count": get_comments_by(contributor, collection).count(),
        "unapplied_count": get_unapplied_edits(contributor, collection).count(),
    }
    return render(request, "moderation/bulk_undo.html", context)


def _build_change_list_context(request: HttpRequest, changes: QuerySet[Change]) -> dict[str, Any]:
    """Return the context for moderation/change_list.html."""
    page = get_page(request, order_for_history(changes), PAGE_SIZE)
    return {"page": page, "summaries": summarize_changes(page)}
