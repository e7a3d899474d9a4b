"""The import queue page."""

import math

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from transcribe.accounts.models import Role
from transcribe.core.login import redirect_if_login_required
from transcribe.core.pages import flash_service_errors, get_page, redirect_with_query
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.jobs.models import Job
from transcribe.jobs.selectors import WAITING_STATES, estimate_remaining_time, get_import_queue
from transcribe.jobs.services.control import REMOVE_ACTION, apply_queue_action


def _estimate_remaining_minutes(job: Job) -> int | None:
    remaining_time = estimate_remaining_time(job)
    return (
        None if remaining_time is None else max(math.ceil(remaining_time.total_seconds() / 60), 1)
    )


@require_safe
@redirect_if_login_required
def show_import_queue(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    jobs = get_import_queue(collection)
    page = get_page(request, jobs.select_related("recording"))
    states = set(jobs.order_by().values_list("state", flat=True).distinct())
    waiting_jobs = jobs.filter(state__in=WAITING_STATES)
    context = {
        "collection": collection,
        "page": page,
        "rows": [(job, _estimate_remaining_minutes(job)) for job in page],
        "states": states,
        "is_active": bool(states & {Job.State.QUEUED, Job.State.RUNNING}),
        "first_waiting_job": waiting_jobs.first(),
        "last_waiting_job": waiting_jobs.last(),
    }
    return render(request, "jobs/imports.html", context)


@require_POST
@redirect_if_login_required
def control_import_queue(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    """Apply the posted action to job `pk`, or to the whole queue. A finished job is ignored."""
    jobs = get_import_queue(get_authorized_collection(request, slug, Role.ADMIN))
    jobs = jobs if pk is None else jobs.filter(pk=pk)
    action = request.POST.get("action", "")
    job = jobs.first() if pk else None
    with flash_service_errors(request):
        apply_queue_action(jobs, action, job)
        if job and action == REMOVE_ACTION:
            messages.success(request, _("“%(title)s” was removed.") % {"title": job.recording})
    return redirect_with_query(request, "imports", slug)
