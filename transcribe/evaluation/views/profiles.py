"""Pages for custom scoring profiles and proposed equivalence rules."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from scoring.profiles import list_builtin_profiles
from transcribe.accounts.current_user import get_or_create_current_user
from transcribe.accounts.models import Role
from transcribe.core.downloads import build_download_response
from transcribe.core.exceptions import ServiceError
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_page, get_post_data
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.evaluation.forms import ProfileForm, RuleForm
from transcribe.evaluation.leaderboard.board import Leaderboard
from transcribe.evaluation.selectors.profiles import build_profile_template, serialize_profile
from transcribe.evaluation.services.profiles import (
    approve_equivalence,
    decline_equivalence,
    save_profile,
)
from transcribe.evaluation.views.common import (
    add_service_errors,
    build_leaderboard_response,
    redirect_to_test_set,
    with_leaderboard,
)


@redirect_if_login_required
def edit_profile(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    """Create a profile or, with `pk`, the next version of that profile."""
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    base_profile = get_object_or_404(collection.profiles, pk=pk) if pk else None
    if base_profile:
        initial = {"name": base_profile.name, "text": base_profile.text}
    else:
        initial = {"text": build_profile_template(collection)}
    form = ProfileForm(get_post_data(request), initial=initial)
    form.fields["name"].disabled = base_profile is not None
    if form.is_valid():
        with add_service_errors(form, "text"):
            profile = save_profile(
                collection,
                form.cleaned_data["name"],
                form.cleaned_data["text"],
                get_or_create_current_user(request),
                base_version=base_profile.version if base_profile else 0,
            )
            messages.success(request, _("Saved as %(profile)s.") % {"profile": profile})
            return redirect("test_sets", slug)
    context = {
        "collection": collection,
        "base_profile": base_profile,
        "form": form,
        "builtin_names": list_builtin_profiles(),
    }
    return render(request, "evaluation/profile.html", context)


@require_safe
@redirect_if_login_required
def export_profile(request: HttpRequest, slug: str, pk: int) -> HttpResponseBase:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    profile = get_object_or_404(collection.profiles, pk=pk)
    chunks = iter([serialize_profile(profile).encode()])
    return build_download_response(request, chunks, f"{profile.name}.toml", "application/toml")


@redirect_if_login_required
@with_leaderboard
def review_proposals(request: HttpRequest, leaderboard: Leaderboard) -> HttpResponse:
    """List the proposed equivalences and, on POST, approve or decline one."""
    form = RuleForm(get_post_data(request))
    if form.is_valid():
        pair = form.cleaned_data["reference"], form.cleaned_data["hypothesis"]
        with flash_service_errors(request):
            if "approve" in request.POST:
                return _approve_proposal(request, leaderboard, pair)
            decline_equivalence(leaderboard.collection, pair)
        return redirect_to_test_set(request, leaderboard.test_set, "test_rules")
    try:
        proposals = leaderboard.get_proposals()
    except ServiceError:
        # The leaderboard page shows the error.
        return redirect_to_test_set(request, leaderboard.test_set)
    context = {"page": get_page(request, proposals)}
    return build_leaderboard_response(request, leaderboard, "evaluation/rules.html", context)


def _approve_proposal(
    request: HttpRequest, leaderboard: Leaderboard, pair: tuple[str, str]
) -> HttpResponse:
    author = get_or_create_current_user(request)
    profile = approve_equivalence(leaderboard.collection, leaderboard.profile_key, pair, author)
    messages.success(request, _("Saved as %(profile)s.") % {"profile": profile})
    # Without a `profile` parameter the page uses the newest profile, which has the new rule.
    response = redirect("test_rules", leaderboard.collection.slug, leaderboard.test_set.pk)
    response["Location"] += f"?version={leaderboard.version.number}"
    return response
