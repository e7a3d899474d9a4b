"""Statistics and estimates for the training pages."""

import math
from collections import Counter
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count, QuerySet, Sum

from aligner.pretrained import is_parakeet_model
from recognizer.pretrained import VOTING_MODEL, supports_language
from transcribe.corpus.models.collection import Collection
from transcribe.corrections.models import Edit
from transcribe.jobs.models import Job
from transcribe.model_registry.models import BASE_MODEL_STAGES, Run, Stage
from transcribe.model_registry.selectors import get_pretrained_model_name, has_pretrained_model


class StageCost(NamedTuple):
    """A linear model of a stage's duration on two CPU cores."""

    fixed_seconds: float
    seconds_per_speech_second: float


class RejectionCount(NamedTuple):
    reason: str
    rejected_count: int
    overturned_count: int


STAGE_COSTS = {
    Stage.ALIGNER: StageCost(120, 0.1),
    Stage.DICTIONARY: StageCost(120, 0.005),
    Stage.RESCORED: StageCost(30, 0.0),
    Stage.WHISPER: StageCost(240, 2.0),
    Stage.PARAKEET: StageCost(90, 0.06),
    Stage.VOTE: StageCost(240, 0.0),
}
# The aligner and Parakeet's decoder train on a sample of at most this much speech.
MAX_SAMPLED_SPEECH_SECONDS = 2 * 3600


def get_supported_stages(collection: Collection) -> list[Stage]:
    """The vote is slow, so it is not tried if the admin has selected another draft model."""
    stages = [stage for stage in Stage if stage not in BASE_MODEL_STAGES]
    if has_pretrained_model(collection):
        stages += get_base_model_stages(get_pretrained_model_name(collection))
    is_model_selected = bool(collection.draft_model or settings.DRAFT_MODEL)
    if not is_model_selected and supports_language(VOTING_MODEL, collection.language):
        stages.append(Stage.VOTE)
    return list(dict.fromkeys(stages))


def get_base_model_stages(model_name: str) -> list[Stage]:
    """Return the stages that build on a draft model, or on the two that it combines."""
    if model_name == VOTING_MODEL:
        return list(BASE_MODEL_STAGES)
    return [Stage.RESCORED, Stage.PARAKEET if is_parakeet_model(model_name) else Stage.WHISPER]


def get_runs(collection: Collection) -> QuerySet[Run]:
    """Return the collection's retraining runs with their jobs, newest first."""
    return Run.objects.filter(job__collection=collection).select_related("job").order_by("-pk")


def get_latest_job(collection: Collection, kind: Job.Kind) -> Job | None:
    return collection.jobs.filter(kind=kind).order_by("pk").last()


def get_manual_seconds(collection: Collection) -> float:
    return collection.recordings.aggregate(total=Sum("manual_seconds"))["total"] or 0.0


def get_new_manual_seconds(collection: Collection, manual_seconds: float) -> float | None:
    """Return the growth of `manual_seconds` since the latest successful run, or None if none."""
    runs = get_runs(collection).filter(job__state=Job.State.DONE)
    previous_seconds = runs.values_list("manual_seconds", flat=True).first()
    return None if previous_seconds is None else max(manual_seconds - previous_seconds, 0)


def estimate_retraining_minutes(collection: Collection, manual_seconds: float) -> int:
    """Estimate a full run's duration, with each stage's cost calibrated by its latest run."""
    runs = Run.objects.filter(job__collection=collection).only("seconds", "manual_seconds")
    newest_runs = list(runs.order_by("-pk"))
    total_seconds = 0.0
    for stage in get_supported_stages(collection):
        scale = 1.0
        if run := next((run for run in newest_runs if stage in run.seconds), None):
            scale = run.seconds[stage] / _estimate_stage_seconds(stage, run.manual_seconds)
        total_seconds += scale * _estimate_stage_seconds(stage, manual_seconds)
    return math.ceil(total_seconds / 60)


def get_strictness_trade_off(collection: Collection) -> dict[str, dict[str, int]]:
    """Return, by strictness, the active aligner's verdicts on correct and corrupted text."""
    scores = collection.aligners.filter(active=True).values_list("scores", flat=True).first()
    return dict((scores or {}).get("trade_off", {}))


def count_verdicts(collection: Collection) -> tuple[Counter[str], list[RejectionCount]]:
    """Return the edit counts by the aligner's verdict, and the rejection counts by reason."""
    edits = Edit.objects.filter(recording__collection=collection)
    groups = edits.values_list("state", "overturned", "rejected_for").annotate(Count("pk"))
    verdict_counts: Counter[str] = Counter()
    rejected_counts: Counter[str] = Counter()
    overturned_counts: Counter[str] = Counter()
    for state, is_overturned, reason, edit_count in groups:
        was_rejected = is_overturned or state in (Edit.State.REJECTED, Edit.State.DISPUTED)
        if was_rejected and reason:
            rejected_counts[reason] += edit_count
            overturned_counts[reason] += edit_count if is_overturned else 0
        elif not was_rejected and state in (Edit.State.ACCEPTED, Edit.State.FLAGGED):
            verdict_counts[state] += edit_count
    verdict_counts[Edit.State.REJECTED] = rejected_counts.total()
    return verdict_counts, [
        RejectionCount(reason, rejected_count, overturned_counts[reason])
        for reason, rejected_count in rejected_counts.most_common()
    ]


def _estimate_stage_seconds(stage: Stage, manual_seconds: float) -> float:
    cost = STAGE_COSTS[stage]
    max_variable_seconds = {
        Stage.ALIGNER: cost.seconds_per_speech_second * MAX_SAMPLED_SPEECH_SECONDS,
        Stage.PARAKEET: cost.seconds_per_speech_second * MAX_SAMPLED_SPEECH_SECONDS,
        Stage.WHISPER: 60 * settings.TUNING_MINUTES,
    }.get(stage, math.inf)
    variable_seconds = cost.seconds_per_speech_second * manual_seconds
    return cost.fixed_seconds + min(variable_seconds, max_variable_seconds)
