"""The page of a recording's status, and the pages on which an admin publishes a collection."""

from django.contrib import messages
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from transcribe.accounts.models import Role
from transcribe.accounts.permissions import require_account
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_page, get_post_data, redirect_with_query
from transcribe.core.regex import build_case_insensitive_pattern
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.permissions import (
    get_authorized_collection,
    get_authorized_recording,
    get_request_access,
    require_membership,
)
from transcribe.corpus.selectors.visibility import get_visible_recordings
from transcribe.publishing.forms import (
    BulkPublicationForm,
    PublicAccessForm,
    PublicationFilterForm,
    StatusForm,
)
from transcribe.publishing.selectors import (
    count_by_status,
    describe_audience,
    list_settable_statuses,
)
from transcribe.publishing.services import update_publication

require_form_methods = require_http_methods(["GET", "HEAD", "POST"])


@require_form_methods
@redirect_if_login_required
def manage_status(request: HttpRequest, pk: int) -> HttpResponse:
    required_role = Role.VOLUNTEER if request.method == "POST" else Role.LISTENER
    recording = get_authorized_recording(request, pk, required_role)
    require_membership(request, recording.collection)
    role = get_request_access(request, recording.collection).role
    form = StatusForm(recording, role, get_post_data(request))
    if form.is_valid():
        update_publication(recording.collection, [pk], form.get_changes(), require_account(request))
        messages.success(request, _("Saved."))
        return redirect("recording_status", pk)
    context = {
        "recording": recording,
        "audience": describe_audience(recording),
        "form": form if list_settable_statuses(recording, role) else None,
    }
    return render(request, "publishing/recording_status.html", context)


@require_form_methods
@redirect_if_login_required
def manage_publications(request: HttpRequest, slug: str) -> HttpResponse:
    """List the recordings that match the query string, and change the selected ones."""
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    admin = require_account(request)
    all_recordings = get_visible_recordings(collection, admin, include_withdrawn=True)
    filter_form = PublicationFilterForm(request.GET)
    recordings = _filter_recordings(all_recordings, filter_form)
    form = BulkPublicationForm(collection, get_post_data(request))
    if form.is_valid():
        recording_ids = form.cleaned_data["recordings"]
        if form.cleaned_data["selects_all"]:
            listed_recordings = recordings.filter(pk__lte=form.cleaned_data["last_id"])
            recording_ids = listed_recordings.values_list("pk", flat=True)
        with flash_service_errors(request):
            count = update_publication(collection, recording_ids, form.get_changes(), admin)
            messages.success(request, _("Recordings changed: %(count)d.") % {"count": count})
        return redirect_with_query(request, "publishing", slug)
    counts = count_by_status(all_recordings)
    context = {
        "collection": collection,
        "status_counts": [(item.label, counts.get(item, 0)) for item in Recording.Status],
        "public_count": get_visible_recordings(collection, None).count(),
        "filter_form": filter_form,
        "form": form,
        "selected_ids": form.cleaned_data.get("recordings", ()) if form.is_bound else (),
        "page": get_page(request, recordings.order_by(Lower("title"), "pk")),
    }
    return render(request, "publishing/publication_list.html", context)


@require_form_methods
@redirect_if_login_required
def edit_public_access(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    # The form gets its own instance, because validation modifies it even when it fails.
    form = PublicAccessForm(Collection.objects.get(pk=collection.pk), get_post_data(request))
    if not form.is_valid():
        context = {"collection": collection, "form": form}
        return render(request, "publishing/public_access.html", context)
    form.save_settings()
    messages.success(request, _("Saved."))
    return redirect("public_access", slug)


def _filter_recordings(
    recordings: QuerySet[Recording], form: PublicationFilterForm
) -> QuerySet[Recording]:
    """An invalid filter matches nothing, since all matches may be published at once."""
    if not form.is_valid():
        return recordings.none()
    for word in form.cleaned_data["title"].split():
        recordings = recordings.filter(title__regex=build_case_insensitive_pattern(word))
    status = form.cleaned_data["state"]
    return recordings.filter(status=status) if status else recordings
