from pathlib import Path

import click

from transcribe.cli.options import INPUT_FILE
from transcribe.cli.progress import ProgressBar
from transcribe.cli.startup import open_database, require_collection


@click.command("train")
@click.argument("model", type=click.Choice(["aligner", "recognizer", "mfa"]))
@click.option("--collection", "collection_name", required=True, metavar="NAME")
@click.option(
    "--base",
    metavar="MODEL",
    default="",
    help="aligner: the encoder to train on top of. recognizer: the stock model to "
    "rescore and tune, `turbo+parakeet`, or `dictionary`; without it, all are trained. "
    "mfa: a pretrained .zip.",
)
@click.option("--dictionary", type=INPUT_FILE, help="mfa: the dictionary of the pretrained model.")
@click.option("--activate", is_flag=True, help="Use it even if it does not beat the active one.")
def train_model(
    model: str, collection_name: str, base: str, dictionary: Path | None, activate: bool
) -> None:
    """Train a model on a collection's manual speech, and say whether it became active."""
    if bool(dictionary) != (model == "mfa" and bool(base)):
        raise click.UsageError("`train mfa` takes --base and --dictionary together, or neither.")
    pretrained = (Path(base), dictionary) if dictionary else None
    if pretrained and not pretrained[0].is_file():
        raise click.UsageError(f"There is no model archive {base}.")
    open_database()
    from django.db.models import Q

    from transcribe.cli.job_runner import wait_for_jobs
    from transcribe.jobs.models import Job
    from transcribe.model_registry.models import Stage
    from transcribe.training.selectors.overview import get_base_model_stages, get_supported_stages
    from transcribe.training.services.scheduling import enqueue_mfa_training, enqueue_retraining

    bar = ProgressBar()
    collection = require_collection(collection_name)
    if model == "mfa":
        training_job = enqueue_mfa_training(collection, pretrained=pretrained, activate=activate)
    else:
        if model == "aligner":
            stages = [Stage.ALIGNER]
        elif base:
            stages = [Stage.DICTIONARY] if base == Stage.DICTIONARY else get_base_model_stages(base)
        else:
            stages = [stage for stage in get_supported_stages(collection) if stage != Stage.ALIGNER]
        training_job = enqueue_retraining(collection, None, stages, base, activate)
    # A new aligner enqueues jobs that verify imported text again, and those enqueue retiming.
    is_follow_up = Q(pk__gt=training_job.pk) & (Q(options__again=True) | Q(kind=Job.Kind.RETIME))
    has_failures = False
    for job in wait_for_jobs(collection.jobs.filter(Q(pk=training_job.pk) | is_follow_up), bar):
        is_failure = job.state != Job.State.DONE
        has_failures |= is_failure
        if job.message or is_failure:
            prefix = f"{job.recording}, checked again: " if job.recording else ""
            bar.print_line(prefix + job.status, err=is_failure)
    if has_failures:
        raise SystemExit(1)
