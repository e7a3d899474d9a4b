"""The retraining stage that trains the aligner."""

from django.db import transaction

from aligner.exceptions import InsufficientDataError
from transcribe.core.exceptions import ServiceError
from transcribe.model_registry.inference.emissions import load_version_model
from transcribe.model_registry.models import Stage
from transcribe.training.pipeline.aligner_training import (
    enqueue_reverification,
    train_aligner_candidate,
)
from transcribe.training.pipeline.context import RunContext
from transcribe.training.services.bootstrap import ensure_active_aligner


def run_aligner_stage(context: RunContext) -> None:
    """Train an aligner, and activate it if it beats the active one or the job forces it."""
    job, snapshot = context.run.job, context.snapshot
    baseline_version = ensure_active_aligner(job.collection, context.reporter)
    encoder = job.options["base"] or load_version_model(baseline_version).encoder
    context.append_log(f"Training the aligner on top of {encoder}.")
    # After a crash this stage starts again, and so does its loss curve.
    context.run.losses.pop(Stage.ALIGNER, None)
    on_loss = context.create_loss_callback(Stage.ALIGNER)
    try:
        version, is_better = train_aligner_candidate(
            snapshot, baseline_version, context.reporter, encoder, on_loss
        )
    except InsufficientDataError as error:
        raise ServiceError(error) from error
    should_activate = is_better or job.options["activate"]
    with transaction.atomic():
        context.save_version(
            version,
            Stage.ALIGNER,
            baseline_name=str(baseline_version).lower(),
            activate=should_activate,
            is_compared=bool(version.scores["held_out_phones"]),
        )
        if should_activate:
            enqueue_reverification(snapshot)
