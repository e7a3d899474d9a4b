"""Trains a collection's next aligner, for a retraining run or for self-training."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from aligner.progress import ignore_progress, scale_progress
from aligner.training.config import MAX_DRAFT_SECONDS, SMALL_DATASET_SECONDS
from aligner.training.packing import TrainingSpan
from lexicon.dictionary import Lexicon
from timedtext.spans import sum_durations
from transcribe.corpus.storage import open_recording_audio
from transcribe.jobs.models import Job, JobStep
from transcribe.jobs.progress import ProgressReporter
from transcribe.jobs.services.queue import enqueue_job
from transcribe.model_registry.inference.emissions import (
    load_aligner_checkpoint,
    load_version_model,
)
from transcribe.model_registry.inference.encoders import (
    get_drafting_transducer,
    get_verifying_transducer,
    require_model_files,
)
from transcribe.model_registry.models import AlignerVersion
from transcribe.model_registry.services.bootstrap import (
    build_training_config,
    ensure_collection_bootstrap_model,
)
from transcribe.model_registry.services.versions import store_new_model
from transcribe.training.pipeline.snapshot import TrainingSnapshot
from transcribe.training.selectors.draft_spans import iter_draft_spans
from transcribe.training.selectors.manual_spans import ManualSpan, build_span_tokens


class AlignerCandidate(NamedTuple):
    # Its files are stored, but its row is not yet saved.
    version: AlignerVersion
    is_better: bool


def train_aligner_candidate(
    snapshot: TrainingSnapshot,
    baseline_version: AlignerVersion,
    reporter: ProgressReporter,
    encoder: str,
    on_loss: Callable[[float], None] = ignore_progress,
) -> AlignerCandidate:
    """Train on the manual speech and, while there is little of it, on drafts."""
    # This imports torch, which the other jobs' processes do not need.
    from aligner.training.trainer import train_aligner_model

    collection, config = snapshot.collection, build_training_config(encoder)
    bootstrap_prefix = ensure_collection_bootstrap_model(collection, reporter.start_step, encoder)
    transducer = get_verifying_transducer(collection.language)
    bootstrap_model = load_aligner_checkpoint(bootstrap_prefix, transducer=transducer)
    require_model_files(bootstrap_model)
    progress = reporter.start_step(JobStep.TRAIN)
    lexicon = snapshot.build_lexicon(snapshot.train_spans)
    training_spans = _build_training_spans(snapshot.train_spans, lexicon)
    manual_seconds = sum_durations(training_spans)
    if manual_seconds < SMALL_DATASET_SECONDS * config.effort:
        max_seconds, draft_seconds = MAX_DRAFT_SECONDS * config.effort, 0.0
        drafting_model = replace(
            bootstrap_model, transducer=get_drafting_transducer(lexicon.language)
        )
        for span in iter_draft_spans(collection, drafting_model, lexicon, max_seconds):
            training_spans.append(span)
            draft_seconds += span.end - span.start
            progress(0.1 * min(draft_seconds / max_seconds, 1))
    result = train_aligner_model(
        load_version_model(baseline_version),
        bootstrap_model,
        training_spans,
        # Includes text that the previous model flagged, or each run would tighten the threshold.
        _build_training_spans(snapshot.held_out_spans, lexicon),
        config,
        scale_progress(progress, 0.1, 1),
        on_loss,
    )
    version = AlignerVersion(
        collection=collection,
        folder=store_new_model(collection, "aligners", result.model.save),
        seen=snapshot.build_provenance(snapshot.train_spans, snapshot.held_out_spans),
        manual_seconds=manual_seconds,
        # These keys appear in the API and in model archives.
        settings={
            "encoder": config.encoder,
            "transducer": transducer,
            "effort": config.effort,
            "seed": config.seed,
        },
        scores=result.model.report,
        summary=result.summary,
    )
    return AlignerCandidate(version, result.is_better)


def enqueue_reverification(snapshot: TrainingSnapshot) -> None:
    """Enqueue realignment of the recordings whose imported text failed verification."""
    for recording in {span.recording for span in snapshot.spans if not span.is_trusted}:
        options = {"again": True}
        enqueue_job(Job.Kind.ALIGN, snapshot.collection, recording=recording, options=options)


def _build_training_spans(spans: Sequence[ManualSpan], lexicon: Lexicon) -> list[TrainingSpan]:
    # Spans are grouped into blocks by the identity of their audio.
    recordings = {span.recording for span in spans}
    audio_by_recording = {recording: open_recording_audio(recording) for recording in recordings}
    return [
        TrainingSpan(
            audio_by_recording[span.recording],
            span.start,
            span.end,
            build_span_tokens(span, lexicon),
            span.is_trusted,
        )
        for span in spans
    ]
