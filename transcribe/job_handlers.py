"""The composition root that maps each job kind to its handler."""

from collections.abc import Callable

from aligner.memory import release_free_memory
from transcribe.evaluation.services.jobs import (
    run_draft_submission_job,
    run_freezing_job,
    run_ranking_job,
)
from transcribe.imports.services.pipeline import run_import_job
from transcribe.imports.services.redrafting import run_redraft_job
from transcribe.jobs.models import Job
from transcribe.jobs.selectors import get_worker_jobs
from transcribe.jobs.services.queue import wake_job_worker
from transcribe.jobs.services.runner import JobHandler, execute_job
from transcribe.speakers.services.detection import run_diarization_job
from transcribe.training.pipeline.job import run_retraining_job
from transcribe.training.pipeline.self_training import run_self_training_job
from transcribe.training.services.alignment import run_alignment_job
from transcribe.training.services.archives import run_model_import_job
from transcribe.training.services.bootstrap import run_bootstrap_job
from transcribe.training.services.letter_tables import run_letter_table_job
from transcribe.training.services.mfa import run_mfa_job
from transcribe.training.services.realignment import run_realignment_job
from transcribe.training.services.retiming import run_retiming_job
from transcribe.video.services import run_video_job

JOB_HANDLERS: dict[str, JobHandler] = {
    Job.Kind.IMPORT: run_import_job,
    Job.Kind.ALIGN: run_alignment_job,
    Job.Kind.BOOTSTRAP: run_bootstrap_job,
    Job.Kind.TRAIN: run_retraining_job,
    Job.Kind.SELF_TRAIN: run_self_training_job,
    Job.Kind.REDRAFT: run_redraft_job,
    Job.Kind.UNPACK: run_model_import_job,
    Job.Kind.MFA: run_mfa_job,
    Job.Kind.RETIME: run_retiming_job,
    Job.Kind.DIARIZE: run_diarization_job,
    Job.Kind.VIDEO: run_video_job,
    Job.Kind.LETTER_TABLE: run_letter_table_job,
    Job.Kind.REALIGN: run_realignment_job,
    Job.Kind.FREEZE: run_freezing_job,
    Job.Kind.RANK: run_ranking_job,
    Job.Kind.SUBMIT_DRAFT: run_draft_submission_job,
}


def run_job(job: Job, on_update: Callable[[Job], None] = lambda job: None) -> None:
    """Run a queued job in this process. `on_update` is called after each update of its row."""
    execute_job(job, JOB_HANDLERS[job.kind], on_update)


def run_next_queued_job(is_short: bool = False) -> None:
    """Run the first queued job of `Job.SHORT_KINDS` if `is_short`, or else of the other kinds."""
    if job := get_worker_jobs(is_short).filter(state=Job.State.QUEUED).first():
        run_job(job)
        release_free_memory()
        wake_job_worker(is_short)
