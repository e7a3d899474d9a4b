"""Writes the turns of a diarization to a transcript."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from recognizer.diarization.assignment import SpeakerTimeline
from timedtext import records
from transcribe.corpus.models.recording import Overlap, Recording
from transcribe.corpus.models.segment import Segment, Speaker
from transcribe.corpus.services.change_log import BATCH_SIZE, ChangeWriter, SegmentPart
from transcribe.corpus.services.speakers import get_or_create_speaker
from transcribe.jobs.models import Job
from transcribe.jobs.services.queue import enqueue_job
from transcribe.speakers.selectors.labels import (
    LabelSource,
    get_replaceable_segments,
    get_unsplittable_ids,
)
from transcribe.training.selectors.manual_spans import is_failed_import

# A detected speaker is an existing one who has at least this fraction of their speech.
MIN_SHARED_FRACTION = 0.5


def apply_turns(writer: ChangeWriter, turns: Sequence[records.Segment], source: LabelSource) -> int:
    """Label and split the segments that `source` may change, and return how many changed.

    The caller commits `writer`.
    """
    recording, timeline = writer.recording, SpeakerTimeline(turns)
    segments = list(recording.segments.filter(removed=False).order_by("start", "pk"))
    replaceable_segments = get_replaceable_segments(recording, segments, source)
    unsplittable_ids = get_unsplittable_ids(recording, replaceable_segments)
    names = (
        {name: name for name in timeline.speakers}
        if source is LabelSource.RTTM
        else _name_detected_speakers(recording, timeline, segments, replaceable_segments)
    )
    speaker_ids: dict[str, int | None] = {"": None}
    changed_count = 0
    for segment in replaceable_segments:
        record = segment.to_record()
        if segment.pk in unsplittable_ids:
            labeled_records = [replace(record, speaker=timeline.find_main_speaker(record))]
        else:
            labeled_records = timeline.split_segment(record)
        parts = []
        for part in labeled_records:
            if part.speaker not in speaker_ids:
                speaker = get_or_create_speaker(recording, names[part.speaker])
                speaker_ids[part.speaker] = speaker.pk if speaker else None
            parts.append(SegmentPart(part.words, (part.start, part.end), speaker_ids[part.speaker]))
        changed_count += _write_parts(writer, segment, parts, source)
    _replace_overlaps(recording, timeline, segments)
    return changed_count


def _write_parts(
    writer: ChangeWriter, segment: Segment, parts: list[SegmentPart], source: LabelSource
) -> bool:
    """Return whether `segment` was written. One that no turn covers keeps its speaker."""
    speaker_id = parts[0].speaker_id
    if len(parts) > 1:
        writer.regroup_segments([segment], parts)
    # An unchanged label from a file is logged too, which protects it from detection.
    elif speaker_id and (speaker_id != segment.speaker_id or source is LabelSource.RTTM):
        segment.speaker_id = speaker_id
        writer.update_segment(segment, segment.words)
    else:
        return False
    return True


def _name_detected_speakers(
    recording: Recording,
    timeline: SpeakerTimeline,
    segments: list[Segment],
    replaceable_segments: list[Segment],
) -> dict[str, str]:
    """Map each speaker of `timeline` to the name that their segments have, or to a new label."""
    speaker_ids = np.array([segment.speaker_id or 0 for segment in segments], int)
    speakers = Speaker.objects.in_bulk(set(speaker_ids.tolist()))
    spans = np.reshape([(segment.start, segment.end) for segment in segments], (-1, 2))
    seconds = timeline.compute_spoken_seconds(spans)
    candidates = [
        (shared_seconds, timeline.speakers[column], speaker.name)
        for speaker_id, speaker in speakers.items()
        for column, shared_seconds in enumerate(seconds[speaker_ids == speaker_id].sum(axis=0))
        if shared_seconds > MIN_SHARED_FRACTION * seconds[:, column].sum()
    ]
    names: dict[str, str] = {}
    for _, detected_speaker, name in sorted(candidates, reverse=True):
        if detected_speaker not in names and name not in names.values():
            names[detected_speaker] = name
    retained_ids = {segment.speaker_id for segment in set(segments) - set(replaceable_segments)}
    used_names = {*names.values(), *(speakers[pk].name for pk in retained_ids if pk)}
    new_names = (name for number in count(1) if (name := f"Speaker {number}") not in used_names)
    return {speaker: names.get(speaker) or next(new_names) for speaker in timeline.speakers}


def _replace_overlaps(
    recording: Recording, timeline: SpeakerTimeline, segments: list[Segment]
) -> None:
    """Store the overlaps, and verify again the imported text that may have failed in one."""
    spans = timeline.find_overlaps()
    recording.overlaps.all().delete()
    overlaps = (Overlap(recording=recording, start=start, end=end) for start, end in spans)
    Overlap.objects.bulk_create(overlaps, BATCH_SIZE)
    starts, ends = np.reshape(spans, (-1, 2)).T
    if any(
        is_failed_import(segment) and ((starts < segment.end) & (ends > segment.start)).any()
        for segment in segments
    ):
        options = {"again": True}
        enqueue_job(Job.Kind.ALIGN, recording.collection, recording=recording, options=options)
