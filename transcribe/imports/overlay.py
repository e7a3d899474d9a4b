"""Merging a new transcript into the current one: automatic words are replaced, manual ones stay."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import merge
from itertools import groupby

from aligner.alignment.time_adjustment import clamp_words_after, clamp_words_before
from scoring.diff import find_matches
from timedtext.records import Annotation, Segment, Word
from timedtext.spans import Span, compute_overlap_seconds, get_midpoint, select_within

# How much two alignments may differ on the time of the same word.
ALIGNMENT_TOLERANCE_SECONDS = 0.6
# The most new words on each side of a retained run that may be dropped as its duplicates.
MAX_BOUNDARY_WORD_COUNT = 3
# Automatic words further than this outside the new transcript's time range are retained.
RANGE_MARGIN_SECONDS = 1.0
# How many of the segments that start before a span are assumed to possibly overlap it.
LOOKBACK_SEGMENT_COUNT = 20


@dataclass(eq=False)
class _Candidate:
    """A word of the new transcript. `start` and `end` stay fixed when `word` is clamped."""

    word: Word
    start: float
    end: float
    # It was dropped, or merged into a current segment.
    is_consumed: bool = False


@dataclass(frozen=True)
class OverlayResult:
    # For each current segment, its retained words merged with new ones, or None if it has none.
    retained_words: list[tuple[Word, ...] | None] = field(default_factory=list)
    # The remainder of the new transcript.
    added_segments: list[Segment] = field(default_factory=list)
    # The start of each retained manual run whose text differs in the new transcript.
    difference_times: list[float] = field(default_factory=list)


def compute_overlay(
    current_segments: Sequence[Segment],
    new_segments: Sequence[Segment],
    deleted_spans: Sequence[Span],
) -> OverlayResult:
    """Merge `new_segments` into `current_segments`. Both must be sorted by start.

    In `deleted_spans` a user deleted words, so new automatic words there are dropped.
    """
    candidate_lists = [
        [_Candidate(word, word.start, word.end) for word in segment.words]
        for segment in new_segments
    ]
    candidates_by_speaker: defaultdict[str, list[_Candidate]] = defaultdict(list)
    for segment, candidates in zip(new_segments, candidate_lists, strict=True):
        candidates_by_speaker[segment.speaker] += candidates
    for candidates in candidates_by_speaker.values():
        candidates.sort(key=get_midpoint)
        for span in deleted_spans:
            for candidate in select_within(span, candidates):
                candidate.is_consumed = not candidate.word.manual
    new_words = [word for segment in new_segments for word in segment.words]
    range_start = min(word.start for word in new_words) - RANGE_MARGIN_SECONDS
    range_end = max(word.end for word in new_words) + RANGE_MARGIN_SECONDS

    def is_in_range(word: Word) -> bool:
        return range_start <= get_midpoint(word) <= range_end

    def is_retained(word: Word) -> bool:
        return word.manual or bool(word.edit) or not is_in_range(word)

    result = OverlayResult()
    # Every duplicate must be dropped before any segment takes the candidates that remain.
    candidates_by_segment = []
    for segment in current_segments:
        runs = [list(run) for retain, run in groupby(segment.words, is_retained) if retain]
        candidates = (
            _select_speaker_candidates(segment, current_segments, candidates_by_speaker)
            if runs
            else []
        )
        candidates_by_segment.append(candidates)
        matched_words = _match_candidates(segment, candidates)
        for run in runs:
            is_same_text = _drop_duplicates(run, candidates, matched_words)
            if not is_same_text and run[0].manual and is_in_range(run[0]):
                result.difference_times.append(run[0].start)
    for segment, candidates in zip(current_segments, candidates_by_segment, strict=True):
        retained_words = list(filter(is_retained, segment.words))
        has_replaced_words = len(retained_words) < len(segment.words)
        added_words = list(_consume_candidates(segment, candidates)) if has_replaced_words else []
        words = tuple(merge(retained_words, added_words, key=get_midpoint))
        result.retained_words.append(words or None)
    for segment, candidates in zip(new_segments, candidate_lists, strict=True):
        result.added_segments.extend(_iter_remaining_segments(segment, candidates))
    return result


def get_overlap_candidates(span: Span, segments: Sequence[Segment]) -> Sequence[Segment]:
    """Return those of `segments`, which are sorted by start, that may overlap `span`."""
    return segments[slice(*get_overlap_index_range(span, segments))]


def get_overlap_index_range(span: Span, segments: Sequence[Segment]) -> tuple[int, int]:
    """Return the start and stop index of the sorted `segments` that may overlap `span`."""
    start_index = bisect_left(segments, span.start, key=lambda segment: segment.start)
    stop_index = bisect_left(segments, span.end, key=lambda segment: segment.start)
    return max(start_index - LOOKBACK_SEGMENT_COUNT, 0), stop_index


def _select_nearby(span: Span, candidates: Sequence[_Candidate]) -> Sequence[_Candidate]:
    tolerance = ALIGNMENT_TOLERANCE_SECONDS
    return select_within(Annotation(span.start - tolerance, span.end + tolerance, ""), candidates)


def _find_wordform_matches(
    words: Iterable[Word], candidates: Iterable[_Candidate]
) -> Sequence[tuple[int, int]]:
    """Return (word index, candidate index) pairs of a common subsequence of wordforms."""
    return find_matches(
        [word.wordform for word in words], [candidate.word.wordform for candidate in candidates]
    )


def _select_speaker_candidates(
    segment: Segment,
    current_segments: Sequence[Segment],
    candidates_by_speaker: dict[str, list[_Candidate]],
) -> list[_Candidate]:
    """Return the candidates of the new speaker who best matches `segment`.

    Matching text outranks an equal name, because two files seldom name their speakers alike.
    """

    def score_speaker(name: str) -> tuple[int, bool, int]:
        candidates = candidates_by_speaker[name]
        word_count = len(select_within(segment, candidates))
        if not word_count:
            return 0, False, 0
        matches = _find_wordform_matches(segment.words, _select_nearby(segment, candidates))
        return len(matches), name == segment.speaker, word_count

    best_name = max(candidates_by_speaker, key=score_speaker)
    match_count, is_same_name, _word_count = score_speaker(best_name)
    is_overlapped = any(
        other.speaker != segment.speaker
        and compute_overlap_seconds(other, segment) > ALIGNMENT_TOLERANCE_SECONDS / 2
        for other in get_overlap_candidates(segment, current_segments)
    )
    # In overlapping speech, the new transcript may contain only the other speaker.
    if is_overlapped and not match_count and not is_same_name:
        return []
    return candidates_by_speaker[best_name]


def _match_candidates(segment: Segment, candidates: list[_Candidate]) -> dict[_Candidate, Word]:
    """Map each candidate that repeats a word of `segment`, at about its time, to that word."""
    nearby_candidates = _select_nearby(segment, candidates)
    pairs = (
        (nearby_candidates[candidate_index], segment.words[word_index])
        for word_index, candidate_index in _find_wordform_matches(segment.words, nearby_candidates)
    )
    return {
        candidate: word
        for candidate, word in pairs
        if compute_overlap_seconds(candidate, word) > -ALIGNMENT_TOLERANCE_SECONDS
    }


def _drop_duplicates(
    run: list[Word], candidates: list[_Candidate], matched_words: dict[_Candidate, Word]
) -> bool:
    """Consume the candidates that correspond to the retained `run`, and clamp their neighbors.

    Return whether the consumed candidates have the same wordforms as `run`.
    """
    run_span = Annotation(run[0].start, run[-1].end, "")
    before: list[_Candidate] = []
    inside: list[_Candidate] = []
    after: list[_Candidate] = []
    for candidate in _select_nearby(run_span, candidates):
        # A matched candidate is classified by the current word's times, not by its new alignment.
        span: Span = matched_words.get(candidate, candidate)
        covers_run = compute_overlap_seconds(span, run_span) > (run_span.end - run_span.start) / 2
        if covers_run or run_span.start <= get_midpoint(span) <= run_span.end:
            inside.append(candidate)
        elif not candidate.is_consumed:
            (before if get_midpoint(span) < run_span.start else after).append(candidate)

    def count_matches(sequence: list[_Candidate]) -> int:
        return len(_find_wordform_matches(run, sequence))

    def is_duplicate(neighbor: _Candidate, extended: list[_Candidate]) -> bool:
        """Return whether `neighbor` matches a word of `run` that `inside` does not."""
        return neighbor not in matched_words and count_matches(extended) > count_matches(inside)

    for _ in range(MAX_BOUNDARY_WORD_COUNT):
        if before and is_duplicate(before[-1], [before[-1], *inside]):
            inside.insert(0, before.pop())
        if after and is_duplicate(after[0], [*inside, after[0]]):
            inside.append(after.pop(0))
    for candidate in inside:
        candidate.is_consumed = True
    clamped_words = (
        *clamp_words_before([candidate.word for candidate in before], run_span.start),
        *clamp_words_after([candidate.word for candidate in after], run_span.end),
    )
    for candidate, word in zip([*before, *after], clamped_words, strict=True):
        candidate.word = word
    return count_matches(inside) == len(inside) == len(run)


def _consume_candidates(segment: Segment, candidates: list[_Candidate]) -> Iterator[Word]:
    for candidate in select_within(segment, candidates):
        if not candidate.is_consumed:
            candidate.is_consumed = True
            yield candidate.word


def _iter_remaining_segments(segment: Segment, candidates: list[_Candidate]) -> Iterator[Segment]:
    """Yield a segment for each run of unconsumed `candidates` of the new `segment`."""
    for is_consumed, run in groupby(candidates, lambda candidate: candidate.is_consumed):
        if is_consumed:
            continue
        words = tuple(candidate.word for candidate in run)
        if words == segment.words:
            yield segment
        else:
            yield replace(segment, start=words[0].start, end=words[-1].end, words=words)
