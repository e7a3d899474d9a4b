"""The retraining job handler, which runs each requested stage on one snapshot."""

import shutil
from collections.abc import Callable
from functools import partial

from django.db import OperationalError

from timedtext.spans import sum_durations
from transcribe.core.exceptions import ServiceError
from transcribe.core.template_filters import format_timestamp
from transcribe.jobs.models import Job
from transcribe.jobs.progress import ProgressReporter
from transcribe.model_registry.models import Stage
from transcribe.training.pipeline.aligner_stage import run_aligner_stage
from transcribe.training.pipeline.context import RunContext, get_work_directory
from transcribe.training.pipeline.recognizer_stages import RecognizerTrainer


def run_retraining_job(job: Job, reporter: ProgressReporter) -> str:
    """Run the unfinished stages, so that a job resumes after a crash. Return their results."""
    context = RunContext(job.run, reporter)
    try:
        _run_stages(job, context)
    # The job will be requeued, and needs its work directory to resume.
    except OperationalError:
        raise
    except Exception:
        # JobStoppedError is also raised if the job was paused or requeued, or if another process
        # has claimed it. The work directory is still needed then.
        unfinished_job = Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED)
        if not unfinished_job.exclude(runs=job.runs, state=Job.State.RUNNING).exists():
            shutil.rmtree(get_work_directory(job), ignore_errors=True)
        raise
    shutil.rmtree(get_work_directory(job))
    return "\n".join(dict.fromkeys(context.run.results.values()))


def _run_stages(job: Job, context: RunContext) -> None:
    snapshot = context.snapshot
    if not snapshot.train_spans:
        raise ServiceError("There is no checked manual speech to train on yet: correct some first.")
    train_duration = format_timestamp(sum_durations(snapshot.train_spans))
    held_out_duration = format_timestamp(sum_durations(snapshot.held_out_spans))
    prefix = "Resumed with" if context.run.log else "Took a snapshot of"
    context.append_log(
        f"{prefix} {train_duration} of manual speech to train on, and {held_out_duration} held out."
    )
    recognizer_trainer = RecognizerTrainer(context)
    stage_functions: dict[Stage, Callable[[], None]] = {
        Stage.ALIGNER: partial(run_aligner_stage, context),
        Stage.DICTIONARY: recognizer_trainer.run_dictionary_stage,
        Stage.RESCORED: recognizer_trainer.run_rescoring_stage,
        Stage.WHISPER: recognizer_trainer.run_finetuning_stage,
        Stage.PARAKEET: recognizer_trainer.run_adaptation_stage,
        Stage.VOTE: recognizer_trainer.run_voting_stage,
    }
    for stage, run_stage in stage_functions.items():
        if stage in job.options["stages"] and stage not in context.run.results:
            try:
                run_stage()
            except ServiceError as error:
                # The job fails only if no earlier stage has produced a model.
                if not context.run.seconds:
                    raise
                context.finish_stage(stage, str(error))
