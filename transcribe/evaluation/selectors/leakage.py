"""Queries that keep test speech out of training, and training speech out of test sets."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording, Split
from transcribe.corpus.models.segment import Segment
from transcribe.evaluation.intervals import IntervalSet, group_intervals_by_recording
from transcribe.evaluation.models import Clip, Reservation
from transcribe.jobs.models import Job

TRAINING_JOB_KINDS = (Job.Kind.TRAIN, Job.Kind.SELF_TRAIN, Job.Kind.MFA, Job.Kind.LETTER_TABLE)


def get_test_intervals(recording: Recording) -> IntervalSet:
    """Return the intervals of reserved speakers and frozen clips, which override the split."""
    reserved_segments = recording.segments.filter(removed=False, speaker__reservation__isnull=False)
    clip_times = Clip.objects.filter(recording=recording).values_list("start", "end")
    clip_intervals = [(start or 0, end or 0) for start, end in clip_times]
    return IntervalSet([*reserved_segments.values_list("start", "end"), *clip_intervals])


def get_trained_intervals(
    collection: Collection, splits: Sequence[Split] = (Split.TRAIN, Split.HELD_OUT)
) -> defaultdict[int, IntervalSet]:
    """Return, by recording id, the speech that any model version used in one of `splits`."""
    provenances = [
        *collection.aligners.values_list("seen", flat=True),
        *collection.recognizers.values_list("seen", flat=True),
    ]
    return group_intervals_by_recording(
        row for provenance in provenances for split in splits for row in provenance.get(split, ())
    )


def find_trained_clip_key(collection: Collection, clips: Iterable[Clip]) -> str | None:
    """Return the key of the first clip that a model was trained or validated on, if any."""
    trained_intervals = get_trained_intervals(collection)
    for clip in clips:
        if trained_intervals[clip.recording_id or 0].overlaps(clip.start or 0, clip.end or 0):
            return clip.key
    return None


def require_untrained_clips(trained_clip_key: str | None) -> None:
    """Raise ServiceError if `find_trained_clip_key` returned a key."""
    if trained_clip_key:
        raise ServiceError(
            "A model of this collection was trained on the clip “%(id)s”, so this version "
            "cannot be scored. Freeze the set again: the new version will leave it out.",
            id=trained_clip_key,
        )


def require_reservations_in_effect(collection: Collection) -> None:
    """Raise ServiceError if a training in progress may have read a speaker who is now reserved.

    `get_trained_intervals` knows that training's speech only once it has ended.
    """
    trainings = collection.jobs.filter(
        kind__in=TRAINING_JOB_KINDS, state__in=Job.UNFINISHED, runs__gt=0
    )
    if not (training := trainings.order_by("created").first()):
        return
    reservations = Reservation.objects.filter(speaker__collection=collection)
    if reservation := reservations.filter(created__gt=training.created).first():
        raise ServiceError(
            "%(name)s was reserved while a model was being trained. "
            "Freeze the set when that training has ended.",
            name=reservation.speaker.name,
        )


def get_trained_speaker_ids(collection: Collection, speaker_ids: Iterable[int]) -> set[int]:
    """Return those of `speaker_ids` whose speech is in the training data of any model version."""
    trained_intervals = get_trained_intervals(collection, [Split.TRAIN])
    segments = Segment.objects.filter(
        speaker__in=speaker_ids, recording__in=trained_intervals, removed=False
    )
    rows = segments.values_list("speaker", "recording", "start", "end")
    return {
        speaker_id
        for speaker_id, recording_id, start, end in rows
        if trained_intervals[recording_id].overlaps(start, end)
    }
