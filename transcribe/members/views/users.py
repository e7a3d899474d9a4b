"""Pages for a collection's members and the site's accounts."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from transcribe.accounts.models import NO_ROLE, Role
from transcribe.accounts.permissions import require_account, require_site_admin
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_page, redirect_with_query
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.corpus.selectors.roles import get_effective_role
from transcribe.corpus.selectors.visibility import get_visible_recordings
from transcribe.members.forms import RoleForm
from transcribe.members.password_reset import can_reset_password
from transcribe.members.permissions import get_collection_user_or_404
from transcribe.members.selectors import (
    annotate_activity,
    has_higher_rank,
    search_accounts,
    search_collection_users,
)
from transcribe.members.services.roles import set_blocked, set_role, set_site_admin
from transcribe.team.selectors.claims import get_user_claims
from transcribe.team.selectors.progress import RECENT_DAY_COUNT, list_recent_work


@require_safe
@redirect_if_login_required
def list_members(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    page = get_page(request, search_collection_users(collection, request.GET.get("q", "")))
    context = {
        "collection": collection,
        "pending_count": annotate_activity(list(page), collection, require_account(request)),
        "recent_day_count": RECENT_DAY_COUNT,
        "page": page,
        "rows": [(user, Role(user.role).label if user.role else "") for user in page],
        "is_admin": get_effective_role(collection, require_account(request)) >= Role.ADMIN,
    }
    return render(request, "members/member_list.html", context)


@require_safe
@redirect_if_login_required
def show_member(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    viewer = require_account(request)
    user = get_collection_user_or_404(collection, pk)
    membership = collection.memberships.filter(user=user).first()
    recordings = get_visible_recordings(collection, viewer)
    context = {
        "collection": collection,
        "member": user,
        "pending_count": annotate_activity([user], collection, viewer),
        "recent_day_count": RECENT_DAY_COUNT,
        "recent_work": list_recent_work(recordings, user),
        "claims": get_user_claims(user).filter(recording__in=recordings),
        "form": RoleForm(initial={"role": membership.role if membership else NO_ROLE}),
        "is_admin": get_effective_role(collection, viewer) >= Role.ADMIN,
        "has_higher_rank": has_higher_rank(viewer, user, collection),
        "can_reset_password": can_reset_password(viewer, user),
    }
    return render(request, "members/member_detail.html", context)


@require_POST
@redirect_if_login_required
def update_role(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    user, form = get_collection_user_or_404(collection, pk), RoleForm(request.POST)
    if form.is_valid():
        with flash_service_errors(request):
            set_role(collection, user, form.cleaned_data["role"])
            messages.success(request, _("The role of %(name)s is saved.") % {"name": user})
    has_lost_access = get_effective_role(collection, require_account(request)) < Role.REVIEWER
    return redirect("library") if has_lost_access else redirect("members", slug)


@require_POST
@redirect_if_login_required
def update_block(request: HttpRequest, slug: str, pk: int, blocked: bool) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    user = get_collection_user_or_404(collection, pk)
    with flash_service_errors(request):
        set_blocked(collection, user, blocked, require_account(request))
        message = _("%(name)s is blocked.") if blocked else _("%(name)s is no longer blocked.")
        messages.success(request, message % {"name": user})
    return redirect("members", slug)


@require_safe
@redirect_if_login_required
def list_accounts(request: HttpRequest) -> HttpResponse:
    require_site_admin(request)
    context = {"page": get_page(request, search_accounts(request.GET.get("q", "")))}
    return render(request, "members/account_list.html", context)


@require_POST
@redirect_if_login_required
def update_site_admin(request: HttpRequest, pk: int, is_admin: bool) -> HttpResponse:
    viewer = require_site_admin(request)
    user = get_object_or_404(search_accounts(), pk=pk)
    with flash_service_errors(request):
        set_site_admin(user, is_admin)
        messages.success(request, _("The role of %(name)s is saved.") % {"name": user})
    return redirect("library") if user == viewer else redirect_with_query(request, "accounts")
