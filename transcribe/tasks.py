"""The Celery tasks. A task's name starts with its queue, and is stored in queued messages."""

from transcribe.core.celery import app
from transcribe.corrections.services.realignment import apply_timing_operation
from transcribe.corrections.services.verification import (
    compute_emissions_and_verify_edit,
    verify_edit,
)
from transcribe.model_registry.inference.prefetch import prefetch_emissions
from transcribe.suggestions.services.computation import compute_suggestions


@app.task(name="edits.validate")
def validate_edit(edit_id: int) -> None:
    verify_edit(edit_id)


@app.task(name="listening.for_edit")
def compute_edit_emissions(edit_id: int) -> None:
    compute_emissions_and_verify_edit(edit_id)


@app.task(name="listening.for_operation")
def align_operation(operation_id: int) -> None:
    apply_timing_operation(operation_id)


@app.task(name="listening.ahead")
def prefetch_recording_emissions(recording_id: int, position: float) -> None:
    prefetch_emissions(recording_id, position)


@app.task(name="short.suggest")
def compute_query_suggestions(query_id: int) -> None:
    compute_suggestions(query_id)


@app.task(name="short.run_next_job")
def run_next_short_job() -> None:
    run_next_job(is_short=True)


@app.task(name="jobs.run_next")
def run_next_job(is_short: bool = False) -> None:
    # The workers that run no jobs start faster, and use less memory, without the handlers.
    from transcribe.job_handlers import run_next_queued_job

    run_next_queued_job(is_short=is_short)
