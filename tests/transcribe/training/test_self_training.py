import pytest

from aligner.pretrained import PARAKEET_MODEL
from tests.factories import create_demo_recording, create_stored_recording, run_pending_work
from timedtext.records import Segment, Word
from transcribe.corpus.models.recording import Split
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.jobs.models import Job
from transcribe.jobs.services.queue import enqueue_job
from transcribe.model_registry.inference.emissions import load_version_model
from transcribe.model_registry.selectors import get_active_aligner
from transcribe.restrictions.services.restrictions import create_restriction
from transcribe.training.selectors.draft_spans import iter_draft_spans
from transcribe.training.services.scheduling import enqueue_due_self_trainings


@pytest.fixture(autouse=True)
def self_training_minutes(settings):
    settings.SELF_TRAINING_MINUTES = 2


def add_recording(collection, seconds):
    segments = [Segment(0, 1, (Word("reel", 0, 1),))]
    return create_stored_recording(collection, segments, aligner=False, duration=seconds)


def count_jobs_after_scheduling():
    enqueue_due_self_trainings()
    jobs = Job.objects.filter(kind=Job.Kind.SELF_TRAIN)
    jobs.update(state=Job.State.CANCELLED)
    return jobs.count()


def test_job_is_enqueued_at_the_minimum_and_whenever_the_audio_triples(collection):
    job_counts = []
    for seconds in (100, 30, 0, 250, 10, 11_000, 100_000):
        add_recording(collection, seconds)
        job_counts.append(count_jobs_after_scheduling())
    assert job_counts == [0, 1, 1, 1, 2, 3, 3]


def test_recording_counts_only_once_its_jobs_are_finished(collection):
    job = enqueue_job(Job.Kind.ALIGN, collection, recording=add_recording(collection, 600))
    assert count_jobs_after_scheduling() == 0
    Job.objects.filter(pk=job.pk).update(state=Job.State.DONE)
    assert count_jobs_after_scheduling() == 1


def test_setting_of_zero_disables_the_job(collection, settings):
    settings.SELF_TRAINING_MINUTES = 0
    add_recording(collection, 600)
    assert count_jobs_after_scheduling() == 0


def test_restriction_restarts_a_job_that_may_have_read_its_words(recording):
    options = {"seconds": 600}
    recording.collection.jobs.create(
        kind=Job.Kind.SELF_TRAIN, state=Job.State.RUNNING, position=1, options=options
    )
    create_restriction(recording, (1, 2), "", None)
    jobs = Job.objects.filter(kind=Job.Kind.SELF_TRAIN).order_by("pk")
    assert list(jobs.values_list("state", "options")) == [
        ("cancelled", options),
        ("queued", options),
    ]


def test_drafts_come_only_from_the_training_split(collection):
    recording = create_demo_recording(collection)
    recording.stretches.update(split=Split.TEST)
    recording.stretches.filter(start=0).update(split=Split.TRAIN)
    model, lexicon = (
        load_version_model(get_active_aligner(collection)),
        get_shared_lexicon(collection),
    )
    spans = list(iter_draft_spans(collection, model, lexicon, 600))
    assert sum(span.end - span.start for span in spans) > 15
    assert max(span.end for span in spans) <= recording.stretches.get(start=0).end


def test_job_trains_two_folds_on_the_stored_draft_and_activates_them(collection):
    create_demo_recording(collection)
    enqueue_due_self_trainings()
    run_pending_work()
    job, version = collection.jobs.get(kind=Job.Kind.SELF_TRAIN), get_active_aligner(collection)
    assert job.status == "Aligner 1 was trained on this collection, and is now active.", (
        version.summary
    )
    assert (version.number, version.manual_seconds, version.seen["train"]) == (1, 0, [])
    assert load_version_model(version).fold_count == 2


def test_job_without_text_leaves_the_aligner_unchanged(collection):
    recording = create_demo_recording(collection)
    recording.stretches.update(split=Split.TEST)
    enqueue_due_self_trainings()
    run_pending_work()
    job = collection.jobs.get(kind=Job.Kind.SELF_TRAIN)
    assert (job.state, job.status) == ("done", "There is too little text to train on so far.")
    assert collection.aligners.count() == 1


def test_version_created_without_a_transducer_never_needs_one(collection, settings):
    create_demo_recording(collection)
    settings.TRANSDUCER, version = PARAKEET_MODEL, get_active_aligner(collection)
    assert load_version_model(version).transducer == ""
    version.settings = {"transducer": "a/name-from-an-imported-archive"}
    assert load_version_model(version).transducer == PARAKEET_MODEL
