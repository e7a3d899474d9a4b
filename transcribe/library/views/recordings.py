"""Pages that list a collection's recordings and show a recording's details."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.catalog.forms import ValuesForm
from transcribe.catalog.selectors.values import list_field_values
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import get_page, get_post_data
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.permissions import (
    get_authorized_collection,
    get_authorized_recording,
    get_request_access,
)
from transcribe.corpus.selectors.roles import get_effective_role
from transcribe.corpus.selectors.segments import count_flagged_imported_words
from transcribe.corpus.services.import_trust import trust_imported_words
from transcribe.jobs.recording_status import get_recording_statuses
from transcribe.library.forms.recordings import RecordingFilterForm, RecordingForm
from transcribe.library.selectors import (
    annotate_collection_totals,
    filter_recordings,
    get_unfinished_bookmarks,
)


@require_safe
@redirect_if_login_required
def list_recordings(request: HttpRequest, slug: str) -> HttpResponse:
    collection, user = get_authorized_collection(request, slug), get_current_user(request)
    form = RecordingFilterForm(collection, user, request.GET)
    # Invalid filters are ignored: `cleaned_data` omits them.
    form.is_valid()
    page = get_page(request, filter_recordings(collection, user, **form.cleaned_data))
    access = get_request_access(request, collection)
    statuses = get_recording_statuses(list(page), include_cause=access.is_member)
    context = {
        "collection": collection,
        "totals": annotate_collection_totals(
            Collection.objects.filter(pk=collection.pk), user
        ).get(),
        "is_admin": access.role >= Role.ADMIN,
        "bookmarks": get_unfinished_bookmarks(user, [collection])[:1],
        "form": form,
        "page": page,
        "rows": [(recording, statuses[recording.pk]) for recording in page],
        "has_unfinished_jobs": any(status.is_in_progress for status in statuses.values()),
    }
    return render(request, "library/recording_list.html", context)


@redirect_if_login_required
def show_details(request: HttpRequest, pk: int) -> HttpResponse:
    """Show the recording's metadata, which an admin can also edit."""
    required_role = Role.ADMIN if request.method == "POST" else Role.LISTENER
    recording = get_authorized_recording(request, pk, required_role)
    role = get_effective_role(recording.collection, get_current_user(request))
    context: dict[str, object] = {"recording": recording, "is_reviewer": role >= Role.REVIEWER}
    if role >= Role.ADMIN:
        # The form gets its own instance, because validation modifies it even when it fails.
        form = RecordingForm(recording.collection.recordings.get(pk=pk), get_post_data(request))
        values_form = ValuesForm(recording, get_post_data(request))
        if form.is_valid() and values_form.is_valid():
            with transaction.atomic():
                form.save_metadata()
                values_form.save_values()
            messages.success(request, _("Saved."))
            return redirect("details", pk)
        context |= {
            "form": form,
            "values_form": values_form,
            "flagged_word_count": count_flagged_imported_words(recording),
        }
    else:
        context["field_values"] = list_field_values(recording)
    return render(request, "library/recording_details.html", context)


@require_POST
@redirect_if_login_required
def trust_import(request: HttpRequest, pk: int) -> HttpResponse:
    recording = get_authorized_recording(request, pk, Role.ADMIN)
    trust_imported_words(recording, get_current_user(request))
    messages.success(request, _("The imported text is trusted. The History tab can undo this."))
    return redirect("details", pk)
