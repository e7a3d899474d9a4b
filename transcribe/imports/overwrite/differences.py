"""Comparison of a file's segments with the current ones. It makes no queries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from scoring.diff import find_matches
from timedtext.records import Origin, Segment, Word
from timedtext.spans import Span, compute_overlap_seconds, get_midpoint
from timedtext.tiers.span_index import SpanIndex, compute_overlap_ratio

# Segments that overlap by less than this are neighbors, whose boundary alignment has moved.
MIN_OVERLAP_SECONDS = 0.1
MIN_OVERLAP_FRACTION = 0.5


class StoredSegment(NamedTuple):
    start: float
    end: float
    id: int
    # With the speaker's name.
    record: Segment


@dataclass(frozen=True)
class Difference:
    """Current segments, and the file's segments that replace them. Either list may be empty."""

    old: list[StoredSegment]
    new: list[Segment]

    @property
    def spans(self) -> list[Span]:
        return [*self.old, *self.new]

    @property
    def start(self) -> float:
        return min(span.start for span in self.spans)

    @property
    def end(self) -> float:
        return max(span.end for span in self.spans)


def is_overlapping(first: Span, second: Span) -> bool:
    shorter_seconds = min(first.end - first.start, second.end - second.start)
    threshold = min(MIN_OVERLAP_SECONDS, MIN_OVERLAP_FRACTION * shorter_seconds)
    return compute_overlap_seconds(first, second) > threshold


def find_differences(
    stored_segments: Sequence[StoredSegment], file_segments: Sequence[Segment]
) -> list[Difference]:
    """Return the passages whose text, speakers or division differ, within the file's time range."""
    file_start = min(segment.start for segment in file_segments)
    file_end = max(segment.end for segment in file_segments)
    index = SpanIndex(stored_segments)
    unchanged_ids: set[int] = set()
    changed_segments: list[StoredSegment | Segment] = []
    for segment in file_segments:
        candidates = [
            item for item in index.find_overlapping(segment) if item.id not in unchanged_ids
        ]
        equal_segments = [item for item in candidates if _is_equal(item.record, segment)]
        if equal_segments:
            ratios = {item.id: compute_overlap_ratio(item, segment) for item in equal_segments}
            unchanged_ids.add(max(ratios, key=ratios.__getitem__))
        else:
            changed_segments.append(segment)
    changed_index = SpanIndex(changed_segments)
    changed_segments += [
        stored
        for stored in stored_segments
        if stored.id not in unchanged_ids
        and (
            any(is_overlapping(stored, item) for item in changed_index.find_overlapping(stored))
            or (stored.record.words and file_start <= get_midpoint(stored) <= file_end)
        )
    ]
    return [
        difference
        for difference in _group_by_time(changed_segments)
        if any(item.record.words for item in difference.old)
        or any(item.words for item in difference.new)
    ]


def _is_equal(stored: Segment, imported: Segment) -> bool:
    return stored.text == imported.text and imported.speaker in ("", stored.speaker)


def _group_by_time(segments: Iterable[StoredSegment | Segment]) -> list[Difference]:
    differences: list[Difference] = []
    last_ending: StoredSegment | Segment | None = None
    for segment in sorted(segments, key=lambda segment: segment.start):
        if last_ending is None or not is_overlapping(last_ending, segment):
            differences.append(Difference([], []))
            last_ending = segment
        if isinstance(segment, StoredSegment):
            differences[-1].old.append(segment)
        else:
            differences[-1].new.append(segment)
        last_ending = max(last_ending, segment, key=lambda item: item.end)
    return differences


def pair_segments(difference: Difference) -> list[StoredSegment | None]:
    """Return, for each new segment, the old one whose row it takes over, if any remains."""
    unused, targets = SpanIndex(difference.old), list[StoredSegment | None]()
    used_ids = set()
    for segment in difference.new:
        ranks = {
            (old.record.speaker == segment.speaker, compute_overlap_ratio(old, segment)): old
            for old in unused.find_overlapping(segment)
            if old.id not in used_ids and is_overlapping(old, segment)
        }
        targets.append(ranks[max(ranks)] if ranks else None)
        used_ids |= {target.id for target in targets[-1:] if target}
    return targets


def match_words(difference: Difference) -> list[list[Word | None]]:
    """Return, for each word of each new segment, the old word that it repeats, or None."""
    old_words = [word for old in difference.old for word in old.record.words]
    new_occurrences = [word.occurrence for segment in difference.new for word in segment.words]
    matches = find_matches([word.occurrence for word in old_words], new_occurrences)
    words_by_index = {new_index: old_words[old_index] for old_index, new_index in matches}
    matched_words = map(words_by_index.get, range(len(new_occurrences)))
    return [[next(matched_words) for _ in segment.words] for segment in difference.new]


def set_origins(difference: Difference) -> list[Segment]:
    """Return the new segments, in which only a word that repeats an automatic one is automatic."""
    segments = []
    for segment, old_words in zip(difference.new, match_words(difference), strict=True):
        origins = (
            Origin.MACHINE if old and not old.manual else Origin.IMPORTED for old in old_words
        )
        words = (
            replace(word, origin=origin)
            for word, origin in zip(segment.words, origins, strict=True)
        )
        segments.append(replace(segment, words=tuple(words)))
    return segments
