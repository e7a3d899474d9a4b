"""Conversion of a transcript to tiers without internal overlaps, at millisecond resolution."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from timedtext.records import Annotation, Segment, Tier, Transcript
from timedtext.tiers.reading import reserve_unique_name
from timedtext.timestamps import to_milliseconds

# Segments of one speaker that overlap by less than this stay on the same tier.
OVERLAP_TOLERANCE_SECONDS = 0.05
TIER_KINDS = ("segments", "words", "phones")


def convert_transcript_to_tiers(transcript: Transcript) -> list[Tier]:
    """Return segment, word and phone tiers for each speaker, then the transcript's other tiers."""
    tiers: list[Tier] = []
    used_names: set[str] = set()
    for speaker, segments in (group_by_speaker(transcript.segments) or {"": []}).items():
        for track in partition_into_tracks(segments):
            for kind, annotations in zip(TIER_KINDS, build_track_annotations(track), strict=True):
                name = reserve_unique_name(build_tier_name(speaker, kind), used_names)
                tiers.append(Tier(name, annotations))
    for tier in transcript.tiers:
        # Intervals that overlap, such as the translations of two speakers, need separate tiers.
        tracks = [tier.annotations] if tier.points else _partition_annotations(tier.annotations)
        for annotations in tracks:
            name = reserve_unique_name(tier.name, used_names)
            tiers.append(replace(tier, name=name, annotations=annotations))
    return tiers


def group_by_speaker(segments: Iterable[Segment]) -> dict[str, list[Segment]]:
    segments_by_speaker = defaultdict(list)
    for segment in segments:
        segments_by_speaker[segment.speaker].append(segment)
    return dict(segments_by_speaker)


def build_tier_name(speaker: str, kind: str) -> str:
    return f"{speaker} - {kind}" if speaker else kind


def _partition_annotations(annotations: Sequence[Annotation]) -> list[tuple[Annotation, ...]]:
    tracks = _partition(annotations, lambda item: item.start, lambda item: item.end)
    return [tuple(remove_overlaps(track)) for track in tracks]


def remove_overlaps(
    annotations: Iterable[Annotation], min_start: float = 0.0
) -> Iterator[Annotation]:
    """Delay each annotation until the previous one ends, and make it at least 1 ms long."""
    end = to_milliseconds(min_start)
    for annotation in annotations:
        start = max(to_milliseconds(annotation.start), end)
        end = max(to_milliseconds(annotation.end), start + 1)
        yield Annotation(start / 1000, end / 1000, annotation.text)


def _get_speech_start(segment: Segment) -> float:
    return segment.words[0].start if segment.words else segment.start


def _get_speech_end(segment: Segment) -> float:
    return segment.words[-1].end if segment.words else segment.end


def partition_into_tracks(segments: Sequence[Segment]) -> list[list[Segment]]:
    """Put each segment on the first track that it does not overlap, ignoring edge silence."""
    return _partition(segments, _get_speech_start, _get_speech_end)


def _partition[Item](
    items: Sequence[Item], get_start: Callable[[Item], float], get_end: Callable[[Item], float]
) -> list[list[Item]]:
    tracks: list[list[Item]] = [[]]
    for item in items:
        start = get_start(item) + OVERLAP_TOLERANCE_SECONDS
        for track in tracks:
            if not track or get_end(track[-1]) <= start:
                track.append(item)
                break
        else:
            tracks.append([item])
    return tracks


def build_track_annotations(track: Sequence[Segment]) -> list[tuple[Annotation, ...]]:
    """Return the track's segment, word and phone annotations, each nested in the former."""
    segments: list[Annotation] = []
    words: list[Annotation] = []
    phones: list[Annotation] = []
    for index, segment in enumerate(track):
        min_start = segments[-1].end if segments else 0.0
        raw_words = (
            Annotation(word.start, word.end, word.occurrence.strip()) for word in segment.words
        )
        segment_words = list(remove_overlaps(raw_words, min_start))
        for word, parent in zip(segment.words, segment_words, strict=True):
            raw_phones = (
                Annotation(phone.start, min(phone.end, parent.end), phone.symbol)
                for phone in word.phones
            )
            word_phones = remove_overlaps(raw_phones, parent.start)
            phones += (phone for phone in word_phones if phone.end <= parent.end)
        start, end = segment.start, segment.end
        if index + 1 < len(track):
            end = min(end, _get_speech_start(track[index + 1]))
        if segment_words:
            start, end = min(start, segment_words[0].start), max(end, segment_words[-1].end)
        segments += remove_overlaps([Annotation(start, end, segment.text)], min_start)
        words += segment_words
    return [tuple(segments), tuple(words), tuple(phones)]
