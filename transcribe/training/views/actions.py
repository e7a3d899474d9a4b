"""Form handlers and downloads of the training pages. All require the admin role."""

from pathlib import Path

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from timedtext.exceptions import Message
from transcribe.accounts.current_user import get_current_user
from transcribe.accounts.models import Role
from transcribe.core.exceptions import ServiceError
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_upload_path_and_name
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.training.downloads import build_archive_response
from transcribe.training.forms import BookUploadForm, ModelUploadForm, TrainingSettingsForm
from transcribe.training.selectors.versions import VersionRelation, get_version_or_404
from transcribe.training.services.activation import activate_version_number, select_timing_engine
from transcribe.training.services.archives import enqueue_model_import
from transcribe.training.services.books import add_book
from transcribe.training.services.redrafting import enqueue_redraft_undo, enqueue_redrafting
from transcribe.training.services.scheduling import (
    cancel_training,
    enqueue_mfa_training,
    enqueue_retraining,
)


@require_POST
@redirect_if_login_required
def start_retraining(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    enqueue_retraining(collection, get_current_user(request))
    return redirect("training", slug)


@require_POST
@redirect_if_login_required
def cancel_retraining(request: HttpRequest, slug: str) -> HttpResponse:
    cancel_training(get_authorized_collection(request, slug, Role.ADMIN))
    return redirect("training", slug)


@require_POST
@redirect_if_login_required
def save_settings(request: HttpRequest, slug: str) -> HttpResponse:
    """Save the posted setting, and redirect to the page that has its field."""
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    form = TrainingSettingsForm.bind_partial(collection, request.POST.dict())
    with flash_service_errors(request):
        _require_valid_form(form)
        form.save()
        messages.success(request, _("Saved."))
    return redirect("verdicts" if "strictness" in request.POST else "training", slug)


@require_POST
@redirect_if_login_required
def start_redraft(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    with flash_service_errors(request):
        if not enqueue_redrafting(collection, get_current_user(request)):
            raise ServiceError("No recording has automatic words that wait for a new draft.")
    return redirect("training", slug)


@require_POST
@redirect_if_login_required
def undo_redraft(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    enqueue_redraft_undo(collection, get_current_user(request))
    return redirect("training", slug)


@require_POST
@redirect_if_login_required
def activate_version(
    request: HttpRequest, slug: str, relation: VersionRelation, number: int
) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    with flash_service_errors(request):
        activate_version_number(collection, relation, number)
        messages.success(request, _("That model is now active."))
    return redirect("models", slug)


@require_safe
@redirect_if_login_required
def export_version(
    request: HttpRequest, slug: str, relation: VersionRelation, number: int
) -> HttpResponseBase:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    with flash_service_errors(request):
        return build_archive_response(request, get_version_or_404(collection, relation, number))
    return redirect("models", slug)


@require_POST
@redirect_if_login_required
def import_model(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    with flash_service_errors(request):
        path, filename = _require_upload(ModelUploadForm(request.POST, request.FILES))
        enqueue_model_import(collection, path, filename, get_current_user(request))
    return redirect("models", slug)


@require_POST
@redirect_if_login_required
def upload_book(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    with flash_service_errors(request):
        path, filename = _require_upload(BookUploadForm(request.POST, request.FILES))
        add_book(collection, path, filename)
        messages.success(request, _("The next retraining will learn from this book."))
    return redirect("models", slug)


@require_POST
@redirect_if_login_required
def delete_book(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    get_object_or_404(collection.books, pk=pk).delete()
    return redirect("models", slug)


@require_POST
@redirect_if_login_required
def train_mfa(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    enqueue_mfa_training(collection, get_current_user(request))
    return redirect("models", slug)


@require_POST
@redirect_if_login_required
def set_timing_engine(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    use_mfa = request.POST.get("engine") == "mfa"
    with flash_service_errors(request):
        if select_timing_engine(collection, use_mfa, retime="retime" in request.POST):
            messages.success(request, _("MFA now gives the word and phone times."))
        else:
            messages.success(request, _("Doslova's aligner gives the word and phone times."))
    return redirect("models", slug)


def _require_valid_form(form: forms.BaseForm) -> None:
    if not form.is_valid():
        raise ServiceError(
            Message.join(error for errors in form.errors.values() for error in errors)
        )


def _require_upload(form: forms.Form) -> tuple[Path, str]:
    """Validate `form`, and return the temporary path and the original name of its file."""
    _require_valid_form(form)
    return get_upload_path_and_name(form.cleaned_data["file"])
