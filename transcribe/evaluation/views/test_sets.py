"""Pages that list, create, export and delete test sets, and reserve speakers for them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from transcribe.accounts.current_user import get_or_create_current_user
from transcribe.accounts.models import Role
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import (
    flash_service_errors,
    get_page,
    get_post_data,
    get_upload_path_and_name,
    redirect_with_query,
)
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.evaluation.downloads import build_test_set_response
from transcribe.evaluation.forms import FreezeForm, ImportForm
from transcribe.evaluation.leaderboard.board import Leaderboard
from transcribe.evaluation.selectors.profiles import get_latest_custom_profiles
from transcribe.evaluation.selectors.test_sets import (
    get_named_speakers,
    get_speaker_statuses,
    get_test_sets,
    list_freezing_jobs,
)
from transcribe.evaluation.services.importing import import_test_set
from transcribe.evaluation.services.jobs import enqueue_freezing
from transcribe.evaluation.services.reservations import release_speaker, reserve_speaker
from transcribe.evaluation.services.versions import delete_test_set
from transcribe.evaluation.views.common import (
    add_service_errors,
    bind_upload_form,
    get_authorized_test_set,
    is_collection_admin,
    with_leaderboard,
)
from transcribe.jobs.models import Job


@require_safe
@redirect_if_login_required
def list_test_sets(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.REVIEWER)
    # Read before the sets, so that the page of a finished job has its set.
    jobs = list_freezing_jobs(collection)
    context = {
        "jobs": jobs,
        "is_freezing": any(job.state in Job.UNFINISHED for job in jobs),
        "collection": collection,
        "page": get_page(request, get_test_sets(collection)),
        "custom_profiles": get_latest_custom_profiles(collection),
        "is_admin": is_collection_admin(request, collection),
    }
    return render(request, "evaluation/test_sets.html", context)


@redirect_if_login_required
def create_frozen_set(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    form = FreezeForm(get_post_data(request), initial={"name": request.GET.get("name", "")})
    if form.is_valid():
        with add_service_errors(form):
            author = get_or_create_current_user(request)
            enqueue_freezing(collection, form.cleaned_data["name"], author)
            return redirect("test_sets", slug)
    return render(request, "evaluation/freeze.html", {"collection": collection, "form": form})


@redirect_if_login_required
def create_imported_set(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    form = bind_upload_form(request, ImportForm)
    if form.is_valid():
        with add_service_errors(form, "file"):
            path, filename = get_upload_path_and_name(form.cleaned_data["file"])
            author = get_or_create_current_user(request)
            version = import_test_set(collection, form.cleaned_data["name"], path, filename, author)
            return redirect(version.test_set)
    return render(request, "evaluation/import.html", {"collection": collection, "form": form})


@redirect_if_login_required
def confirm_deletion(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    """Ask for confirmation and, on POST, delete the test set."""
    test_set = get_authorized_test_set(request, slug, pk, Role.ADMIN)
    if request.method != "POST":
        context = {"collection": test_set.collection, "test_set": test_set}
        return render(request, "evaluation/confirm_delete.html", context)
    delete_test_set(test_set)
    messages.success(request, _("“%(name)s” is deleted.") % {"name": test_set.name})
    return redirect("test_sets", slug)


@require_safe
@redirect_if_login_required
@with_leaderboard
def export_version(
    request: HttpRequest, leaderboard: Leaderboard, include_audio: bool
) -> HttpResponseBase:
    return build_test_set_response(request, leaderboard.version, include_audio)


@require_safe
@redirect_if_login_required
def list_speakers(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    page = get_page(request, get_named_speakers(collection))
    context = {
        "collection": collection,
        "page": page,
        "speaker_statuses": get_speaker_statuses(collection, page),
    }
    return render(request, "evaluation/speakers.html", context)


@require_POST
@redirect_if_login_required
def set_reservation(request: HttpRequest, slug: str, pk: int, is_reserved: bool) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    speaker = get_object_or_404(collection.speakers, pk=pk)
    with flash_service_errors(request):
        if is_reserved:
            reserve_speaker(speaker)
        else:
            release_speaker(speaker)
    return redirect_with_query(request, "test_speakers", slug)
