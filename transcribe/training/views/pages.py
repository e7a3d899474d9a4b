"""The training pages. All require the admin role."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from aligner.mfa.environment import MfaEnvironment
from transcribe.accounts.models import Role
from transcribe.core.login import redirect_if_login_required
from transcribe.corpus.models.collection import Strictness
from transcribe.corpus.permissions import get_authorized_collection
from transcribe.jobs.models import Job
from transcribe.jobs.selectors import estimate_remaining_time
from transcribe.model_registry.models import MfaVersion
from transcribe.model_registry.selectors import (
    get_active_aligner,
    get_active_recognizer,
    get_pretrained_model_name,
    has_pretrained_model,
)
from transcribe.training.charts import build_loss_chart, build_wer_chart
from transcribe.training.forms import BookUploadForm, ModelUploadForm, TrainingSettingsForm
from transcribe.training.selectors.overview import (
    count_verdicts,
    estimate_retraining_minutes,
    get_latest_job,
    get_manual_seconds,
    get_new_manual_seconds,
    get_runs,
    get_strictness_trade_off,
)
from transcribe.training.selectors.redrafting import get_redraft_progress

REJECTION_REASON_LABELS = {
    "mismatch": _("Another word was heard"),
    "missing": _("A word is missing"),
    "extra": _("A word was not said"),
    "no_room": _("The text does not fit the audio"),
}


@require_safe
@redirect_if_login_required
def show_retraining(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    manual_seconds = get_manual_seconds(collection)
    run = get_runs(collection).first()
    remaining_time = estimate_remaining_time(run.job) if run else None
    losses_by_stage = run.losses if run else {}
    context = {
        "collection": collection,
        "manual_seconds": manual_seconds,
        "new_seconds": get_new_manual_seconds(collection, manual_seconds),
        "estimated_minutes": estimate_retraining_minutes(collection, manual_seconds),
        "form": TrainingSettingsForm(instance=collection),
        "run": run,
        "is_run_unfinished": run is not None and run.job.state in Job.UNFINISHED,
        "remaining_minutes": remaining_time and round(remaining_time.total_seconds() / 60),
        "loss_charts": [
            build_loss_chart(stage, losses) for stage, losses in losses_by_stage.items()
        ],
        "aligner": get_active_aligner(collection),
        "recognizer": get_active_recognizer(collection),
        "wer_chart": build_wer_chart(list(collection.recognizers.defer("seen"))),
        "redraft": get_redraft_progress(collection),
    }
    return render(request, "training/retraining.html", context)


@require_safe
@redirect_if_login_required
def show_models(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    recognizers = list(collection.recognizers.defer("seen"))
    pretrained_model = get_pretrained_model_name(collection)
    context = {
        "collection": collection,
        "aligners": collection.aligners.defer("seen"),
        "recognizers": recognizers,
        "pretrained_model": pretrained_model if has_pretrained_model(collection) else None,
        "is_pretrained_active": not any(version.active for version in recognizers),
        "books": collection.books.defer("text"),
        "book_form": BookUploadForm(auto_id="book-%s"),
        "model_form": ModelUploadForm(auto_id="model-%s"),
        "import_job": get_latest_job(collection, Job.Kind.UNPACK),
        "mfa": MfaVersion.objects.filter(collection=collection).first(),
        "mfa_installed": MfaEnvironment.from_environ().is_installed,
        "mfa_job": get_latest_job(collection, Job.Kind.MFA),
    }
    return render(request, "training/models.html", context)


@require_safe
@redirect_if_login_required
def show_verdicts(request: HttpRequest, slug: str) -> HttpResponse:
    collection = get_authorized_collection(request, slug, Role.ADMIN)
    verdict_counts, rejections = count_verdicts(collection)
    trade_off = get_strictness_trade_off(collection)
    context = {
        "collection": collection,
        "levels": [(level, trade_off.get(level)) for level in Strictness],
        "has_trade_off": bool(trade_off),
        "verdict_counts": dict(verdict_counts),
        "rejections": [
            (REJECTION_REASON_LABELS.get(row.reason, row.reason), row) for row in rejections
        ],
    }
    return render(request, "training/verdicts.html", context)
