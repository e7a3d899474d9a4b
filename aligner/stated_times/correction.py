"""Corrects a transcript's stated times for an offset or a drift against the audio."""

from collections.abc import Iterable
from dataclasses import replace

from aligner.acoustic.emissions import EmissionSource
from aligner.stated_times.fitting import IDENTITY_MAP, TimeMap, fit_time_map
from aligner.stated_times.sampling import measure_boundaries
from audio.types import ProgressCallback
from lexicon.dictionary import Lexicon
from timedtext.exceptions import Message
from timedtext.records import Annotation, Segment, Transcript, Word

# The evidence that a correction needs: a measurement per this many seconds of audio, up to a limit.
SECONDS_PER_REQUIRED_MEASUREMENT = 10
MAX_REQUIRED_MEASUREMENT_COUNT = 8


def correct_stated_times(
    sources: Iterable[EmissionSource],
    transcript: Transcript,
    lexicon: Lexicon,
    progress: ProgressCallback,
) -> Transcript:
    """Return `transcript` without any constant offset or drift, and with a note if it had one.

    If the times are wrong in another way, the result is untimed, unless tiers depend on them.
    `sources` are increasingly slow models. The next is used only if one cannot fit the times.
    """
    if not transcript.timed or not any(word.end for word in transcript.iter_words()):
        return transcript
    time_map: TimeMap | None = IDENTITY_MAP
    for source in sources:
        measurements = measure_boundaries(source, transcript.segments, lexicon, progress)
        required_count = min(
            source.duration / SECONDS_PER_REQUIRED_MEASUREMENT, MAX_REQUIRED_MEASUREMENT_COUNT
        )
        has_evidence = (
            bool(measurements.starts and measurements.ends) and measurements.count >= required_count
        )
        time_map = fit_time_map(measurements) if has_evidence else IDENTITY_MAP
        if has_evidence and time_map:
            break
    if time_map == IDENTITY_MAP:
        return transcript
    if time_map:
        note = _describe_time_map(time_map, transcript)
        corrected = _apply_time_map(transcript, time_map)
    elif any(tier.annotations for tier in transcript.tiers):
        note = Message(
            "Many of the stated times do not match the audio, by varying amounts. "
            "They were kept, because the file's other tiers depend on them."
        )
        corrected = transcript
    else:
        note = Message(
            "Many of the stated times do not match the audio, by varying amounts. "
            "The text was aligned without them."
        )
        segments = tuple(segment for segment in transcript.segments if segment.words)
        corrected = replace(transcript, segments=segments, timed=False)
    return replace(corrected, notes=(*corrected.notes, note))


def _apply_time_map(transcript: Transcript, time_map: TimeMap) -> Transcript:
    def move_span[T: (Word, Segment, Annotation)](span: T) -> T:
        start, end = time_map.convert_time(span.start), time_map.convert_time(span.end)
        return replace(span, start=start, end=end)

    segments = tuple(
        replace(
            move_span(segment),
            words=tuple(replace(move_span(word), phones=()) for word in segment.words),
        )
        for segment in transcript.segments
    )
    tiers = tuple(
        replace(tier, annotations=tuple(map(move_span, tier.annotations)))
        for tier in transcript.tiers
    )
    return replace(transcript, segments=segments, tiers=tiers)


def _describe_time_map(time_map: TimeMap, transcript: Transcript) -> Message:
    if time_map.rate != 1:
        start, end = transcript.segments[0].start, transcript.segments[-1].end
        return Message(
            "The stated times drifted against the audio, and were corrected by "
            "%(start_shift)s s at the start and %(end_shift)s s at the end.",
            start_shift=f"{time_map.convert_time(start) - start:+.1f}",
            end_shift=f"{time_map.convert_time(end) - end:+.1f}",
        )
    seconds = f"{abs(time_map.offset):.1f}"
    if time_map.offset < 0:
        return Message(
            "The stated times were %(seconds)s s late, and were corrected.", seconds=seconds
        )
    return Message(
        "The stated times were %(seconds)s s early, and were corrected.", seconds=seconds
    )
