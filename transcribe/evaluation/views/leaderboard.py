"""The leaderboard page, and the pages of one submission, whose id is the URL parameter `system`."""

import mimetypes
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from transcribe.accounts.current_user import get_current_user, get_or_create_current_user
from transcribe.core.exceptions import ServiceError, translate_message
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import (
    flash_service_errors,
    get_page,
    get_post_data,
    get_upload_path_and_name,
)
from transcribe.core.range_requests import serve_file
from transcribe.evaluation.clips.segmentation import ExclusionReason
from transcribe.evaluation.forms import ReferenceFixForm, SubmissionForm
from transcribe.evaluation.leaderboard.board import Leaderboard
from transcribe.evaluation.services.jobs import (
    enqueue_draft_submission_if_slow,
    enqueue_ranking_if_slow,
    find_draft_submission_job,
)
from transcribe.evaluation.services.submissions import submit_hypotheses, submit_machine_draft
from transcribe.evaluation.services.versions import fix_reference
from transcribe.evaluation.views.common import (
    add_service_errors,
    bind_upload_form,
    build_leaderboard_response,
    get_authorized_test_set,
    redirect_to_test_set,
    with_leaderboard,
)
from transcribe.jobs.models import Job


@redirect_if_login_required
@with_leaderboard
def show_leaderboard(request: HttpRequest, leaderboard: Leaderboard) -> HttpResponse:
    """Show the ranking and, on POST, store the uploaded hypotheses."""
    form = bind_upload_form(request, SubmissionForm)
    if form.is_valid():
        with add_service_errors(form):
            system_name = form.cleaned_data["system"]
            path, filename = get_upload_path_and_name(form.cleaned_data["file"])
            author = get_or_create_current_user(request)
            submit_hypotheses(leaderboard.version, system_name, path, filename, author)
            return redirect_to_test_set(request, leaderboard.test_set)
    context: dict[str, Any] = {
        "form": form,
        "exclusion_counts": [
            (ExclusionReason(reason).label, count)
            for reason, count in leaderboard.version.left_out.items()
        ],
    }
    draft_job = find_draft_submission_job(leaderboard.version)
    if draft_job and draft_job.state == Job.State.FAILED:
        context["error_message"], draft_job = draft_job.status, None
    try:
        if job := draft_job or enqueue_ranking_if_slow(leaderboard, get_current_user(request)):
            context["job"] = job
        else:
            context["rows"] = leaderboard.get_rows()
    except ServiceError as error:
        context["error_message"] = translate_message(error)
    return build_leaderboard_response(request, leaderboard, "evaluation/leaderboard.html", context)


@require_POST
@redirect_if_login_required
@with_leaderboard
def submit_draft(request: HttpRequest, leaderboard: Leaderboard) -> HttpResponse:
    author = get_or_create_current_user(request)
    with flash_service_errors(request):
        if not enqueue_draft_submission_if_slow(leaderboard.version, author):
            submit_machine_draft(leaderboard.version, author)
    return redirect_to_test_set(request, leaderboard.test_set)


@require_POST
@redirect_if_login_required
def delete_submission(request: HttpRequest, slug: str, pk: int, system: int) -> HttpResponse:
    test_set = get_authorized_test_set(request, slug, pk)
    get_object_or_404(test_set.submissions, pk=system).delete()
    return redirect_to_test_set(request, test_set)


@require_safe
@redirect_if_login_required
@with_leaderboard
def show_errors(request: HttpRequest, leaderboard: Leaderboard, system: int) -> HttpResponse:
    submission = get_object_or_404(leaderboard.test_set.submissions, pk=system)
    try:
        summary = leaderboard.get_error_summary(submission)
    except ServiceError:
        # The leaderboard page shows the error.
        return redirect_to_test_set(request, leaderboard.test_set)
    condition = summary.get_condition(request.GET.get("condition", ""))
    include_correct = request.GET.get("show") == "all"
    page = get_page(request, summary.get_clip_ids(condition.name, include_correct))
    column = request.GET.get("by", "")
    if column not in summary.breakdown_columns:
        column = summary.breakdown_columns[0]
    strict, language_aware = leaderboard.get_breakdowns(submission, column)
    context = {
        "submission": submission,
        "summary": summary,
        "conditions": summary.conditions,
        "selected_condition": condition,
        "column": column,
        "breakdown_rows": [
            (value, (strict.get(value), language_aware.get(value)))
            for value in strict | language_aware
        ],
        "page": page,
        "lines": leaderboard.score_lines(submission, condition.name, page),
    }
    return build_leaderboard_response(request, leaderboard, "evaluation/errors.html", context)


@redirect_if_login_required
def edit_reference(
    request: HttpRequest, slug: str, pk: int, system: int, clip: int
) -> HttpResponse:
    test_set = get_authorized_test_set(request, slug, pk)
    selected_clip = get_object_or_404(test_set.clips, pk=clip, restricted=False)
    form = ReferenceFixForm(get_post_data(request), initial={"text": selected_clip.text})
    if form.is_valid():
        with add_service_errors(form, "text"):
            author = get_or_create_current_user(request)
            version = fix_reference(selected_clip, form.cleaned_data["text"], author)
            message = _("The fix is in version %(number)d. Earlier versions stay as they were.")
            messages.success(request, message % {"number": version.number})
            # Without this parameter the page shows the latest version, which has the fix.
            query = request.GET.copy()
            query.pop("version", None)
            response = redirect("test_errors", slug, pk, system)
            response["Location"] += f"?{query.urlencode()}"
            return response
    context = {
        "collection": test_set.collection,
        "test_set": test_set,
        "clip": selected_clip,
        "form": form,
        "submission_id": system,
    }
    return render(request, "evaluation/fix_reference.html", context)


@require_safe
def serve_clip_audio(request: HttpRequest, slug: str, pk: int, clip: int) -> HttpResponseBase:
    test_set = get_authorized_test_set(request, slug, pk)
    storage_name = get_object_or_404(test_set.clips, pk=clip).audio
    if not storage_name:
        raise Http404
    # The extension comes from an upload, so it must not select a type such as text/html.
    content_type = mimetypes.guess_type(storage_name)[0] or ""
    if not content_type.startswith(("audio/", "video/")):
        content_type = "application/octet-stream"
    return serve_file(request, storage_name, content_type)
