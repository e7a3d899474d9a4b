"""Typed transcripts: conversion between lines of text and segments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol

from timedtext.exceptions import Message
from timedtext.records import Segment, Transcript
from timedtext.segmentation.fragments import TimedFragment, build_segments
from timedtext.segmentation.headers import Line, parse_header
from timedtext.segmentation.labels import find_markers, split_at_markers
from timedtext.segmentation.paratext import remove_paratext
from timedtext.segmentation.sentences import split_into_sentences
from timedtext.segmentation.stamps import Stamp
from timedtext.segmentation.words import sort_segments
from timedtext.timestamps import format_timestamp
from timedtext.tokenizer import join_occurrences

WORDS_PER_SECOND = 2.5
MAX_PARAGRAPH_SECONDS = 60
SECONDS_PER_DAY = 24 * 3600


class SegmentLike(Protocol):
    @property
    def start(self) -> float: ...
    @property
    def speaker(self) -> str: ...
    @property
    def starts_paragraph(self) -> bool: ...


@dataclass(frozen=True, slots=True)
class Turn:
    """Consecutive speech of one speaker: a line that was read, or a paragraph to write."""

    speaker: str
    text: str
    stamp: Stamp | None = None
    starts_paragraph: bool = True


def parse_lines(lines: Sequence[Line]) -> Transcript:
    """Return one segment per stated time range, or else one per sentence and line."""
    speech_lines, omissions = remove_paratext(_remove_cue_numbers(lines))
    turns, notes = _rebase_times_of_day(list(iter_turns(speech_lines)))
    stamps = [turn.stamp for turn in turns if turn.stamp]
    is_timed = bool(stamps and turns[0].stamp) and all(stamp.end for stamp in stamps)
    segments = _build_timed_segments(turns) if is_timed else _build_sentences(turns)
    return Transcript(tuple(segments), timed=is_timed, notes=notes, omissions=tuple(omissions))


def _remove_cue_numbers(lines: Sequence[Line]) -> list[Line]:
    """Remove blank lines, and the numbers above time ranges, as in subtitles saved as text."""
    lines = [line for line in lines if line.text.strip()]

    def is_cue_number(line: Line, next_line: Line) -> bool:
        if not (line.starts_block and line.text.strip().isdigit()):
            return False
        header = parse_header(next_line)
        return bool(header.stamp and header.stamp.end) and not next_line.starts_block

    pairs = pairwise([*lines, Line("")])
    return [line for line, next_line in pairs if not is_cue_number(line, next_line)]


def iter_turns(lines: Sequence[Line]) -> Iterator[Turn]:
    """Yield the speech of each line. A label applies until the next one."""
    speaker = ""
    stamp: Stamp | None = None
    starts_paragraph = False
    for line, markers in zip(lines, find_markers(lines), strict=True):
        starts_paragraph |= line.starts_block
        # The speakers of the line, each with the runs of speech between inline stamps.
        parts: list[tuple[str, list[str]]] = [(speaker, [])]
        for marker, text in split_at_markers(line.text, markers):
            if marker and marker.speaker is not None:
                speaker = marker.speaker
                parts.append((speaker, []))
            stamp = (marker and marker.stamp) or stamp
            parts[-1][1].append(text)
        for part_speaker, texts in parts:
            if text := " ".join(texts).strip():
                yield Turn(part_speaker, text, stamp, starts_paragraph)
                stamp, starts_paragraph = None, False


def _rebase_times_of_day(turns: list[Turn]) -> tuple[list[Turn], tuple[Message, ...]]:
    """Count the times from the first stamp, if it is a time of day."""
    first_stamp = next((turn.stamp for turn in turns if turn.stamp), None)
    if not first_stamp or not first_stamp.is_time_of_day:
        return turns, ()
    rebased_turns = [
        replace(turn, stamp=Stamp((turn.stamp.start - first_stamp.start) % SECONDS_PER_DAY))
        if turn.stamp
        else turn
        for turn in turns
    ]
    note = Message(
        "The time stamps are times of day, and were counted from %(time)s.",
        time=format_timestamp(first_stamp.start)[:-4],
    )
    return rebased_turns, (note,)


def _build_timed_segments(turns: Sequence[Turn]) -> list[Segment]:
    """Return a segment for each time range and speaker. The first turn must have a stamp."""
    groups: list[tuple[Stamp, list[TimedFragment]]] = []
    for turn in turns:
        if turn.stamp:
            groups.append((turn.stamp, []))
        groups[-1][1].append(TimedFragment(turn.text, speaker=turn.speaker))
    segments = []
    for (start, end, _), fragments in groups:
        text = " ".join(fragment.text for fragment in fragments)
        segments += build_segments(text, start, end or start, fragments, inherits_speaker=False)
    return sort_segments(segments)


def _build_sentences(turns: Sequence[Turn]) -> list[Segment]:
    has_paragraphs = any(turn.starts_paragraph for turn in turns[1:])
    segments: list[Segment] = []
    for turn, (start, end) in zip(turns, _estimate_time_ranges(turns), strict=True):
        [segment] = build_segments(turn.text, start, end, speaker=turn.speaker)
        segment = replace(segment, starts_paragraph=has_paragraphs and turn.starts_paragraph)
        if segment.words:
            segments += split_into_sentences(Transcript((segment,))).segments
    return segments


def _estimate_time_ranges(turns: Sequence[Turn]) -> list[tuple[float, float]]:
    """Divide the time between consecutive timestamps among the turns, by word count."""
    anchors = [(index, turn.stamp.start) for index, turn in enumerate(turns) if turn.stamp]
    anchor_times = [time for _, time in anchors]
    if not anchors or anchor_times != sorted(anchor_times):
        return [(0.0, 0.0)] * len(turns)
    anchors = anchors if anchors[0][0] == 0 else [(0, 0.0), *anchors]
    next_anchors = [*anchors[1:], (len(turns), 0.0)]
    time_ranges = []
    for (first, start), (stop, end) in zip(anchors, next_anchors, strict=True):
        durations = [len(turn.text.split()) / WORDS_PER_SECOND for turn in turns[first:stop]]
        scale = min((end - start) / sum(durations), 2.0) if end > start else 1.0
        for duration in durations:
            time_ranges.append((start, start + duration * scale))
            start += duration * scale
    return time_ranges


def build_paragraphs(transcript: Transcript) -> Iterator[Turn]:
    has_times = transcript.end > 0
    segments = [segment for segment in transcript.segments if segment.words]
    for group in group_into_paragraphs(segments):
        text = join_occurrences(word.occurrence for segment in group for word in segment.words)
        yield Turn(group[0].speaker, text, Stamp(group[0].start) if has_times else None)


def group_into_paragraphs[Item: SegmentLike](segments: Sequence[Item]) -> list[list[Item]]:
    """Return a group for each speaker turn and each paragraph that `segments` mark.

    If they mark no paragraphs, a turn is split after MAX_PARAGRAPH_SECONDS.
    """
    has_paragraphs = any(segment.starts_paragraph for segment in segments)
    max_seconds = float("inf") if has_paragraphs else MAX_PARAGRAPH_SECONDS
    groups: list[list[Item]] = []
    for segment in segments:
        if (
            not groups
            or segment.starts_paragraph
            or segment.speaker != groups[-1][0].speaker
            or segment.start - groups[-1][0].start > max_seconds
        ):
            groups.append([])
        groups[-1].append(segment)
    return groups
