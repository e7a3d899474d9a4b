"""Transcriber's TRS."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from timedtext.exceptions import FormatError
from timedtext.io.xml import parse_xml, serialize_xml
from timedtext.records import Annotation, Segment, Tier, Transcript, Word
from timedtext.segmentation.fragments import build_segments
from timedtext.segmentation.words import sort_segments
from timedtext.spans import get_midpoint
from timedtext.timestamps import parse_seconds, to_milliseconds
from timedtext.tokenizer import join_occurrences

LANGUAGE_ATTRIBUTE = "{http://www.w3.org/XML/1998/namespace}lang"
# These comments represent speech, so they become marks in the text.
UNINTELLIGIBLE_COMMENTS = ("unclear", "inaudible", "unintelligible")
BRACKETS_TO_PARENTHESES = str.maketrans("[]", "()")


@dataclass
class _ParsedInterval:
    """The content of a turn from one Sync element to the next."""

    start: float
    # Text parts by the speaker's index in the turn.
    text_parts: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    comments: list[str] = field(default_factory=list)


class _OutputInterval(NamedTuple):
    start_milliseconds: int
    end_milliseconds: int
    text_by_speaker: dict[str, str]


def parse_trs(text: str) -> Transcript:
    root = parse_xml(text, "Trans", "Transcriber")
    name_by_id = {
        element.get("id", ""): element.get("name", "").strip() for element in root.iter("Speaker")
    }
    segments: list[Segment] = []
    comments: list[Annotation] = []
    for number, turn in enumerate(root.iter("Turn"), 1):
        speaker_ids = turn.get("speaker", "").split()
        speakers = [name_by_id.get(speaker_id, speaker_id) for speaker_id in speaker_ids]
        try:
            intervals = _parse_intervals(turn)
            turn_end = parse_seconds(turn.get("endTime", ""))
        except FormatError as error:
            raise FormatError("Turn %(number)s: %(cause)s", number=number, cause=error) from error
        next_starts = [*(interval.start for interval in intervals[1:]), turn_end]
        for interval, next_start in zip(intervals, next_starts, strict=True):
            start, end = interval.start, max(interval.start, next_start)
            for speaker_index, parts in interval.text_parts.items():
                speaker = speakers[speaker_index] if speaker_index < len(speakers) else ""
                if "".join(parts).strip() or (speaker and end > start):
                    segments += build_segments(" ".join(parts), start, end, speaker=speaker)
            if interval.comments:
                comments.append(Annotation(start, end, "; ".join(interval.comments)))
    # Empty intervals are pauses, unless the file has no text: then they are untranscribed speech.
    segments = [segment for segment in segments if segment.words] or segments
    return Transcript(
        tuple(sort_segments(segments)),
        root.get(LANGUAGE_ATTRIBUTE, ""),
        tiers=(Tier("comments", tuple(comments)),) if comments else (),
        media=root.get("audio_filename", ""),
    )


def _parse_intervals(turn: Element) -> list[_ParsedInterval]:
    intervals, speaker_index = [_ParsedInterval(parse_seconds(turn.get("startTime", "")))], 0
    intervals[0].text_parts[0].append(turn.text or "")
    for child in turn:
        description = " ".join(child.get("desc", "").split())
        if child.tag == "Sync":
            start, speaker_index = parse_seconds(child.get("time", "")), 0
            if start > intervals[-1].start:
                intervals.append(_ParsedInterval(start))
        elif child.tag == "Who":
            speaker_index = max(int(parse_seconds(child.get("nb", ""))) - 1, 0)
        elif child.tag == "Comment" and description.lower() not in ("", *UNINTELLIGIBLE_COMMENTS):
            intervals[-1].comments.append(description)
        elif description and _is_audible_event(child):
            mark = f"[{description.translate(BRACKETS_TO_PARENTHESES)[:200]}]"
            intervals[-1].text_parts[speaker_index].append(mark)
        intervals[-1].text_parts[speaker_index].append(child.tail or "")
    return intervals


def _is_audible_event(element: Element) -> bool:
    """Return False for an event that only annotates the adjacent words."""
    is_instantaneous = element.get("extent", "instantaneous") == "instantaneous"
    return is_instantaneous and element.get("type", "noise") in ("noise", "pronounce", "language")


def render_trs(transcript: Transcript, stem: str) -> str:
    root = Element("Trans", audio_filename=stem, version="1")
    root.attrib |= {LANGUAGE_ATTRIBUTE: transcript.language} if transcript.language else {}
    speakers_element, id_by_name = SubElement(root, "Speakers"), dict[str, str]()
    intervals = list(_split_at_overlaps(transcript))
    section = SubElement(
        SubElement(root, "Episode"),
        "Section",
        type="report",
        startTime="0",
        endTime=_format_seconds(intervals[-1].end_milliseconds),
    )
    for names, group in groupby(intervals, lambda interval: list(interval.text_by_speaker)):
        turn_intervals = list(group)
        turn = SubElement(
            section,
            "Turn",
            startTime=_format_seconds(turn_intervals[0].start_milliseconds),
            endTime=_format_seconds(turn_intervals[-1].end_milliseconds),
        )
        turn.text = turn.tail = "\n"
        if any(names):
            for name in names:
                if name not in id_by_name:
                    speaker_id = id_by_name[name] = f"spk{len(id_by_name) + 1}"
                    SubElement(speakers_element, "Speaker", id=speaker_id, name=name).tail = "\n"
            turn.set("speaker", " ".join(id_by_name[name] for name in names))
        for interval in turn_intervals:
            element = SubElement(turn, "Sync", time=_format_seconds(interval.start_milliseconds))
            element.tail = "\n"
            for number, text in enumerate(interval.text_by_speaker.values(), 1):
                element = SubElement(turn, "Who", nb=str(number)) if len(names) > 1 else element
                element.tail = f"\n{text}\n"
    return serialize_xml(root, '<!DOCTYPE Trans SYSTEM "trans-14.dtd">\n')


def _format_seconds(milliseconds: int) -> str:
    return f"{milliseconds / 1000:.3f}"


def _split_at_overlaps(transcript: Transcript) -> Iterator[_OutputInterval]:
    """Split at every segment boundary, because TRS has one timeline for all speakers."""
    ranges = [_get_millisecond_range(segment) for segment in transcript.segments]
    total_milliseconds = max(to_milliseconds(transcript.end), 1)
    boundaries = sorted({0, total_milliseconds, *(time for pair in ranges for time in pair)})
    # A stack with the earliest segment on top.
    pending = sorted(zip(ranges, transcript.segments, strict=True), key=lambda pair: pair[0][0])
    pending.reverse()
    # The end, speaker and remaining words of each segment that covers the current interval.
    active: list[tuple[int, str, Sequence[Word]]] = []
    for start, end in pairwise(boundaries):
        while pending and pending[-1][0][0] <= start:
            (_, segment_end), segment = pending.pop()
            active.append((segment_end, segment.speaker, segment.words))
        occurrences: defaultdict[str, list[str]] = defaultdict(list)
        continuing = []
        for segment_end, speaker, words in active:
            word_count = len(words)
            if segment_end > end:
                word_count = sum(get_midpoint(word) * 1000 < end for word in words)
                continuing.append((segment_end, speaker, words[word_count:]))
            if word_count or len(active) == 1:
                occurrences[speaker] += (word.occurrence for word in words[:word_count])
        active = continuing
        texts = {speaker: join_occurrences(values) for speaker, values in occurrences.items()}
        yield _OutputInterval(start, end, texts)


def _get_millisecond_range(segment: Segment) -> tuple[int, int]:
    start = to_milliseconds(segment.start)
    return start, max(to_milliseconds(segment.end), start + 1)
