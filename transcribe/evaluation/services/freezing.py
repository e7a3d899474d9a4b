"""Creates a test set version from the collection's manual text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from copy import copy
from itertools import batched, groupby

from django.db import transaction
from django.db.models import F, Q

from scoring.types import extract_spoken_forms
from timedtext.records import Origin, Word
from timedtext.tokenizer import join_occurrences
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording, Split, Stretch
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.storage import is_silenced
from transcribe.evaluation.clips.candidates import iter_clip_candidates
from transcribe.evaluation.clips.reference_fixes import apply_reference_fixes, load_reference_fixes
from transcribe.evaluation.clips.retention import (
    RetainedClip,
    load_earlier_clips,
    select_retained_clips,
)
from transcribe.evaluation.clips.segmentation import (
    MARGIN_SECONDS,
    ClipCandidate,
    ExclusionReason,
)
from transcribe.evaluation.intervals import IntervalSet
from transcribe.evaluation.models import Clip, Reservation, TestSet, Version
from transcribe.evaluation.selectors.effort import estimate_correction_effort
from transcribe.evaluation.selectors.leakage import (
    get_trained_intervals,
    require_reservations_in_effect,
)
from transcribe.evaluation.services.versions import (
    add_version,
    get_or_create_test_set,
    validate_clip_count,
)
from transcribe.jobs.progress import ProgressCallback, ignore_progress

# Segments are loaded for this many recordings at a time.
RECORDING_BATCH_SIZE = 20


def freeze_test_set(
    collection: Collection,
    name: str,
    author: User | None,
    on_progress: ProgressCallback = ignore_progress,
    on_save: Callable[[Version], None] = lambda version: None,
) -> Version:
    """Create a test set called `name`, or a new version of the existing one.

    `on_save` is called inside the transaction that saves the version.
    """
    require_reservations_in_effect(collection)
    existing_set = collection.test_sets.filter(name=name, imported=False).first()
    restricted_spans = dict(collection.recordings.values_list("pk", "restricted"))
    clips, exclusion_counts = _build_clips(collection, existing_set, on_progress)
    if not clips:
        raise ServiceError(
            "Nobody has checked a whole phrase of the test stretches yet. They are a tenth of "
            "each recording: correct more text, or reserve a speaker."
        )
    clips.sort(key=lambda clip: (clip.recording_id, clip.start))
    effort = estimate_correction_effort(clips)
    with transaction.atomic():
        if _lock_and_compare_restrictions(collection, restricted_spans):
            test_set = get_or_create_test_set(collection, name, imported=False)
            # Read under the lock that `fix_reference` takes, so that a concurrent fix is included.
            fixes = load_reference_fixes(TestSet.objects.select_for_update().get(pk=test_set.pk))
            for clip in clips:
                apply_reference_fixes(clip, fixes.get(clip.key, ()))
            version = add_version(
                test_set,
                clips,
                author,
                left_out=exclusion_counts,
                words_changed=effort.changed_word_count,
                editing_seconds=effort.editing_seconds,
            )
            on_save(version)
            return version
    # A new restriction could not redact the unsaved clips, so they are built again.
    return freeze_test_set(collection, name, author, on_progress, on_save)


def _lock_and_compare_restrictions(
    collection: Collection, restricted_spans: Mapping[int, object]
) -> bool:
    """Lock the recordings, and return whether they still have `restricted_spans`, by their id."""
    recordings = collection.recordings.select_for_update(no_key=True).order_by("pk")
    return all(
        spans == restricted_spans.get(pk, [])
        for pk, spans in recordings.values_list("pk", "restricted")
    )


def _build_clips(
    collection: Collection, existing_set: TestSet | None, on_progress: ProgressCallback
) -> tuple[list[Clip], Counter[str]]:
    """Return the unsaved clips, both retained and new, and the excluded candidates by reason."""
    reservations = Reservation.objects.filter(speaker__collection=collection)
    reserved_speaker_ids = set(reservations.values_list("speaker", flat=True))
    trained_intervals = get_trained_intervals(collection)
    test_stretches = _group_test_stretches(collection)
    earlier_clips = load_earlier_clips(existing_set)
    fixed_keys = load_reference_fixes(existing_set).keys() if existing_set else ()
    is_relevant = Q(manual_seconds__gt=0) | Q(pk__in=earlier_clips)
    recordings = collection.recordings.filter(is_relevant).in_bulk()
    title_counts = Counter(recording.title for recording in recordings.values())

    clips: list[Clip] = []
    exclusion_counts: Counter[str] = Counter()
    all_segments = _iter_segments(
        sorted(recordings), reserved_speaker_ids, set(earlier_clips), on_progress
    )
    for recording_id, segment_group in groupby(all_segments, lambda segment: segment.recording_id):
        recording, segments = recordings[recording_id], list(segment_group)
        intervals = trained_intervals[recording_id]
        title = recording.title
        if title_counts[title] > 1:
            title += f" ({recording_id})"

        retained_words: set[Word] = set()
        for retained in select_retained_clips(
            earlier_clips.get(recording_id, ()), segments, fixed_keys, intervals
        ):
            retained_words.update(item.word for item in retained.words)
            if not retained.clip.restricted:
                clips.append(_refresh_clip(recording, title, retained))

        for segment, candidate in iter_clip_candidates(
            recording, segments, test_stretches[recording_id], reserved_speaker_ids, retained_words
        ):
            if reason := _find_exclusion_reason(recording, candidate, intervals):
                exclusion_counts[reason.value] += 1
            else:
                clips.append(_build_clip(recording, title, segment, candidate))
        validate_clip_count(len(clips))
    return clips, exclusion_counts


def _find_exclusion_reason(
    recording: Recording, candidate: ClipCandidate, trained_intervals: IntervalSet
) -> ExclusionReason | None:
    if candidate.exclusion_reason:
        return candidate.exclusion_reason
    if trained_intervals.overlaps(candidate.start, candidate.end):
        return ExclusionReason.TRAINED
    if is_silenced(recording, candidate.start, candidate.end):
        # Once the restriction is lifted, the clip's audio would have words that its text lacks.
        return ExclusionReason.UNTRUSTED
    return None


def _group_test_stretches(collection: Collection) -> defaultdict[int, list[Stretch]]:
    stretches_by_recording = defaultdict(list)
    for stretch in Stretch.objects.filter(recording__collection=collection, split=Split.TEST):
        stretches_by_recording[stretch.recording_id].append(stretch)
    return stretches_by_recording


def _iter_segments(
    recording_ids: Sequence[int],
    reserved_speaker_ids: Set[int],
    frozen_recording_ids: Set[int],
    on_progress: ProgressCallback,
) -> Iterator[Segment]:
    # No cursor stays open, because SQLite cannot write the progress from a stale read snapshot.
    for index, batch in enumerate(batched(recording_ids, RECORDING_BATCH_SIZE, strict=False)):
        on_progress(index * RECORDING_BATCH_SIZE / len(recording_ids))
        yield from _load_segments(batch, reserved_speaker_ids, frozen_recording_ids & set(batch))


def _load_segments(
    recording_ids: Sequence[int],
    reserved_speaker_ids: Set[int],
    frozen_recording_ids: Set[int],
) -> list[Segment]:
    """Return the segments that may become clips or limit their margins, by recording and time."""
    segments = Segment.objects.filter(recording__in=recording_ids, removed=False)
    near_test_stretch = segments.filter(
        recording__stretches__split=Split.TEST,
        start__lt=F("recording__stretches__end") + 2 * MARGIN_SECONDS,
        end__gt=F("recording__stretches__start") - 2 * MARGIN_SECONDS,
    )
    reserved_speech = segments.filter(speaker__in=reserved_speaker_ids)
    selected_segments = segments.filter(
        Q(pk__in=near_test_stretch.values("pk"))
        | Q(recording__in=reserved_speech.values("recording"))
        | Q(recording__in=frozen_recording_ids)
    )
    return list(selected_segments.select_related("speaker").order_by("recording", "start"))


def _refresh_clip(recording: Recording, title: str, retained: RetainedClip) -> Clip:
    """Return an unsaved clip with the retained clip's key and span, and the current text."""
    if not retained.is_transcript_usable:
        clip = copy(retained.clip)
        clip.pk = clip.until = None
        return clip
    words = [item.word for item in retained.words]
    candidate = ClipCandidate(words, retained.clip.start or 0, retained.clip.end or 0, None)
    clip = _build_clip(recording, title, retained.words[0].segment, candidate)
    clip.key = retained.clip.key
    return clip


def _build_clip(
    recording: Recording, title: str, segment: Segment, candidate: ClipCandidate
) -> Clip:
    speaker, words = segment.speaker, candidate.words
    speaker_name, attributes = "", {}
    if speaker:
        # A diarization label is unique only within its recording.
        speaker_name = f"{speaker}, {title}" if speaker.recording_id else speaker.name
        attributes = {key: str(value) for key, value in speaker.attributes.items()}
    start_ms, end_ms = round(candidate.start * 1000), round(candidate.end * 1000)
    return Clip(
        key=f"r{recording.pk}-{start_ms:08}-{end_ms:08}",
        text=join_occurrences(word.occurrence for word in words),
        spoken=extract_spoken_forms(words),
        words=len(words),
        confirmed=sum(word.origin is Origin.CONFIRMED for word in words),
        recording=recording,
        start=candidate.start,
        end=candidate.end,
        speaker=speaker,
        speaker_name=speaker_name,
        recording_name=title,
        attributes=attributes,
        tags=recording.tags,
    )
