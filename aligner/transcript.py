"""Aligns a whole transcript in short units, so that wrong text affects only its own unit."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, groupby, pairwise
from operator import itemgetter

from aligner.acoustic.emissions import EmissionSource, RecordingEmissions
from aligner.alignment.anchors import estimate_word_times
from aligner.alignment.time_adjustment import (
    clamp_words_after,
    clamp_words_before,
    interpolate_word_times,
)
from aligner.fillers import build_fillers
from aligner.frames import FRAMES_PER_SECOND
from aligner.progress import scale_progress
from aligner.tokenization import build_tokens
from aligner.types import Passage, Token, Verdict, VerificationResult
from aligner.verification.verifier import verify_passage
from audio.types import ProgressCallback
from lexicon.dictionary import Lexicon, Pronunciation
from timedtext.records import Check, Segment, Transcript, Word

MAX_UNIT_SECONDS = 30
MAX_UNIT_WORD_COUNT = 100
# On each side of a passage.
NEIGHBOR_COUNT = 3
# Segments that overlap by less than this are treated as consecutive.
MIN_OVERLAP_SECONDS = 0.1
# A longer margin after a segment's last word is cut if the segment overlaps another speaker's.
MAX_MARGIN_SECONDS = 3.0
# A rejected unit with more than this fraction of flagged words does not occur in the audio.
UNMATCHED_WORD_FRACTION = 0.5

TimeSpan = tuple[float, float]


@dataclass(slots=True)
class AlignmentUnit:
    """Consecutive tokens of one segment, which are verified as one passage."""

    segment_index: int
    start: float
    end: float
    tokens: list[Token]
    # Whether untranscribed speech precedes or follows the unit. Only set for coarse alignments.
    has_gap_before: bool = False
    has_gap_after: bool = False
    # The unit's words do not occur in the audio.
    is_unmatched: bool = False

    @property
    def words(self) -> list[Word]:
        return [token.word for token in self.tokens]

    def set_words(self, words: Sequence[Word], start_index: int = 0) -> None:
        for index, word in enumerate(words, start_index):
            self.tokens[index] = replace(self.tokens[index], word=word)


def align_transcript(
    source: RecordingEmissions,
    transcript: Transcript,
    lexicon: Lexicon,
    progress: ProgressCallback,
    extra_fillers: Sequence[str] = (),
    detected_overlaps: Sequence[TimeSpan] = (),
) -> Transcript:
    """Return the same text with times, phones and confidences, and checks on its manual words.

    `detected_overlaps` are sorted, disjoint spans in which two people talk at once.
    """
    fillers = build_fillers(lexicon, extra_fillers)
    units = _split_transcript(source, transcript, lexicon, scale_progress(progress, 0, 0.9))
    if not _has_segment_times(transcript):
        progress = scale_progress(progress, 0.9, 1)
    overlaps = find_overlaps(transcript)
    completed_count = 0
    runs = _group_consecutive_units(units, transcript.segments, overlaps)
    for run in runs:
        for index, unit in enumerate(run):
            progress(completed_count / len(units))
            completed_count += 1
            previous_unit = run[index - 1] if index > 0 else None
            next_unit = run[index + 1] if index + 1 < len(run) else None
            first_index = bisect_right(detected_overlaps, unit.start, key=itemgetter(1))
            end_index = bisect_left(detected_overlaps, unit.end, key=itemgetter(0))
            spans = [*overlaps[unit.segment_index], *detected_overlaps[first_index:end_index]]
            _align_unit(source, unit, previous_unit, next_unit, spans, fillers)
        _resolve_word_overlaps(run, source.duration)
    progress(1.0)
    segments = _merge_units(transcript, units)
    _trim_segments(segments, runs, overlaps, source.duration)
    return replace(transcript, segments=tuple(segments), timed=True)


def _has_segment_times(transcript: Transcript) -> bool:
    return transcript.timed and any(segment.end > 0 for segment in transcript.segments)


def _split_transcript(
    source: RecordingEmissions, transcript: Transcript, lexicon: Lexicon, progress: ProgressCallback
) -> list[AlignmentUnit]:
    """Return the units in order. Only untimed text, which needs all emissions, reports progress."""
    segment_tokens = [build_tokens(segment.words, lexicon) for segment in transcript.segments]
    if _has_segment_times(transcript):
        return [
            unit
            for index, segment in enumerate(transcript.segments)
            for unit in _split_timed_segment(source, index, segment, segment_tokens[index])
        ]
    duration = source.frame_count / FRAMES_PER_SECOND
    if any(segment_tokens):
        source.prefetch_emissions(0, duration, progress)
    return list(_split_untimed_text(source, dict(enumerate(segment_tokens)), 0, duration))


def _merge_units(transcript: Transcript, units: Sequence[AlignmentUnit]) -> list[Segment]:
    """Return the segments with the units' words, and with bounds that contain them."""
    segments, has_segment_times = list(transcript.segments), _has_segment_times(transcript)
    for index, segment_units in groupby(units, key=lambda unit: unit.segment_index):
        words = tuple(chain.from_iterable(unit.words for unit in segment_units))
        start, end = words[0].start, words[-1].end
        if has_segment_times:
            start, end = min(start, segments[index].start), max(end, segments[index].end)
        segments[index] = replace(segments[index], start=start, end=end, words=words)
    return segments


def _trim_segments(
    segments: list[Segment],
    runs: list[list[AlignmentUnit]],
    overlaps: list[list[TimeSpan]],
    duration: float,
) -> None:
    """Cut, in place, the wordless margins that overlap a neighbor or pass `duration` seconds."""
    for run in runs:
        indices = list(dict.fromkeys(unit.segment_index for unit in run))
        for index in indices:
            segment = segments[index]
            speech_end = segment.words[-1].end
            has_wrong_end = overlaps[index] and segment.end - speech_end > MAX_MARGIN_SECONDS
            end = speech_end if has_wrong_end else max(min(segment.end, duration), speech_end)
            segments[index] = replace(segment, end=end)
        for left_index, right_index in pairwise(indices):
            left, right = segments[left_index], segments[right_index]
            if left.end > right.start:
                boundary = min(max(right.start, left.words[-1].end), right.words[0].start)
                segments[left_index] = replace(left, end=boundary)
                segments[right_index] = replace(right, start=boundary)


def _split_timed_segment(
    source: EmissionSource, segment_index: int, segment: Segment, tokens: list[Token]
) -> Iterator[AlignmentUnit]:
    if not tokens:
        return
    if segment.end - segment.start <= MAX_UNIT_SECONDS and len(tokens) <= MAX_UNIT_WORD_COUNT:
        yield AlignmentUnit(segment_index, segment.start, segment.end, tokens)
    else:
        yield from _split_untimed_text(source, {segment_index: tokens}, segment.start, segment.end)


def _split_untimed_text(
    source: EmissionSource, tokens_by_segment: dict[int, list[Token]], start: float, end: float
) -> Iterator[AlignmentUnit]:
    """Give the tokens coarse times, and split each segment at gaps and at its longest pauses."""
    tokens = list(chain.from_iterable(tokens_by_segment.values()))
    if not tokens:
        return
    offsets = [0, *accumulate(map(len, tokens_by_segment.values()))]
    coarse_alignment = estimate_word_times(source, tokens, offsets[:-1], start, end)
    starts, ends = coarse_alignment.starts, coarse_alignment.ends
    gap_indices = coarse_alignment.gap_indices
    tokens = [
        replace(
            token, word=replace(token.word, start=word_start, end=word_end, phones=(), timed=False)
        )
        for token, word_start, word_end in zip(tokens, starts, ends, strict=True)
    ]
    for segment_index, start_index, segment_end_index in zip(
        tokens_by_segment, offsets, offsets[1:], strict=False
    ):
        while start_index < segment_end_index:
            end_index = start_index + 1
            while (
                end_index < min(segment_end_index, start_index + MAX_UNIT_WORD_COUNT)
                and end_index not in gap_indices
                and ends[end_index] - starts[start_index] <= MAX_UNIT_SECONDS
            ):
                end_index += 1
            if end_index < segment_end_index and end_index not in gap_indices:
                second_half = range((start_index + end_index + 1) // 2, end_index + 1)
                end_index = max(second_half, key=lambda index: starts[index] - ends[index - 1])
            yield AlignmentUnit(
                segment_index,
                start=starts[start_index],
                end=min(ends[end_index - 1], starts[start_index] + MAX_UNIT_SECONDS),
                tokens=tokens[start_index:end_index],
                has_gap_before=start_index in gap_indices,
                has_gap_after=end_index in gap_indices,
            )
            start_index = end_index


def find_overlaps(transcript: Transcript) -> list[list[TimeSpan]]:
    """Return, for each segment, the spans in which another speaker's segment overlaps it."""
    segments = transcript.segments
    overlaps: list[list[TimeSpan]] = [[] for _ in segments]
    if not _has_segment_times(transcript):
        return overlaps
    active_indices: dict[str, int] = {}
    for index, segment in enumerate(segments):
        active_indices = {
            speaker: other_index
            for speaker, other_index in active_indices.items()
            if segments[other_index].end > segment.start
        }
        for speaker, other_index in active_indices.items():
            start, end = segment.start, min(segment.end, segments[other_index].end)
            if speaker != segment.speaker and end - start >= MIN_OVERLAP_SECONDS:
                overlaps[index].append((start, end))
                overlaps[other_index].append((start, end))
        active_indices[segment.speaker] = index
    return overlaps


def _group_consecutive_units(
    units: Sequence[AlignmentUnit], segments: Sequence[Segment], overlaps: list[list[TimeSpan]]
) -> list[list[AlignmentUnit]]:
    """Return runs of neighboring units. Another speaker's simultaneous unit starts a new run."""

    def is_consecutive(left: AlignmentUnit, right: AlignmentUnit) -> bool:
        left_segment, right_segment = segments[left.segment_index], segments[right.segment_index]
        return (
            not overlaps[left.segment_index]
            or left_segment.speaker == right_segment.speaker
            or left_segment.end - right_segment.start < MIN_OVERLAP_SECONDS
        )

    runs: list[list[AlignmentUnit]] = []
    for unit in units:
        if runs and is_consecutive(runs[-1][-1], unit):
            runs[-1].append(unit)
        else:
            runs.append([unit])
    return runs


def _align_unit(
    source: EmissionSource,
    unit: AlignmentUnit,
    previous_unit: AlignmentUnit | None,
    next_unit: AlignmentUnit | None,
    overlaps: list[TimeSpan],
    fillers: Sequence[Pronunciation],
) -> None:
    """Update the words of `unit`, and the times of the last words of `previous_unit`."""
    if previous_unit and previous_unit.is_unmatched:
        previous_unit = None
    before = previous_unit.tokens[-NEIGHBOR_COUNT:] if previous_unit else []
    after = next_unit.tokens[:NEIGHBOR_COUNT] if next_unit else []
    passage = Passage(unit.start, unit.end, unit.tokens, before, after, overlaps, fillers)
    result = verify_passage(source, passage, exact=False)
    flags = [word.check is not Check.ACCEPTED for word in result.words]
    is_rejected = result.verdict is Verdict.REJECTED
    unit.is_unmatched = is_rejected and sum(flags) > UNMATCHED_WORD_FRACTION * len(flags)
    flags[0] |= unit.has_gap_before
    flags[-1] |= unit.has_gap_after
    unit.set_words(list(_apply_checks(result, unit, flags)))
    if previous_unit and not unit.is_unmatched:
        previous_unit.set_words(result.before, len(previous_unit.tokens) - len(before))


def _apply_checks(
    result: VerificationResult, unit: AlignmentUnit, flags: list[bool]
) -> Iterator[Word]:
    flagged_check = Check.FAILED if result.verdict is Verdict.REJECTED else Check.FLAGGED
    for word, original_word, is_flagged in zip(result.words, unit.words, flags, strict=True):
        if unit.is_unmatched:
            word = replace(original_word, phones=(), confidence=word.confidence)
        check = flagged_check if is_flagged or unit.is_unmatched else Check.ACCEPTED
        yield replace(word, check=check if word.manual else Check.UNCHECKED)


def _resolve_word_overlaps(run: list[AlignmentUnit], duration: float) -> None:
    """Make the words disjoint and end by `duration`. Matched units take priority over unmatched."""
    limit = math.floor(duration * 1000) / 1000
    for unit in reversed(run):
        if not unit.is_unmatched:
            unit.set_words(clamp_words_before(unit.words, limit))
            limit = unit.words[0].start
        elif unit.words[-1].end > limit:
            start = min(unit.words[0].start, limit)
            unit.set_words(interpolate_word_times(unit.words, start, limit))
    limit = 0.0
    for unit in run:
        if not unit.is_unmatched:
            unit.set_words(clamp_words_after(unit.words, limit))
        elif unit.words[0].start < limit or not unit.words[0].timed:
            start = max(unit.words[0].start, limit)
            end = max(unit.words[-1].end, start)
            unit.set_words(interpolate_word_times(unit.words, start, end))
        limit = unit.words[-1].end
