"""Conversion of cues to a transcript, with the speakers of their voice tags and labels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from timedtext.exceptions import Message
from timedtext.records import Segment, Transcript
from timedtext.segmentation.fragments import TimedFragment, build_segments
from timedtext.segmentation.headers import DIALOGUE_DASH, LabelStyle, Line, parse_header
from timedtext.segmentation.labels import Marker, add_inline_stamps, find_markers
from timedtext.segmentation.paratext import build_omissions
from timedtext.segmentation.words import sort_segments
from timedtext.subtitles.cues import Cue
from timedtext.subtitles.markup import parse_markup
from timedtext.subtitles.repeats import remove_repeats

# A long label wraps in or before its affiliation: "Ann Example (Valley\nArchive):".
LINE_BREAK_IN_LABEL = re.compile(r"\n(?=\(?[^():\n]{1,100}\)(?: \([^():\n]{1,100}\))?:)")


def convert_cues(cues: list[Cue], skipped_lines: Sequence[str]) -> Transcript:
    """Return the transcript of `cues`, with `skipped_lines` as its omission."""
    unique_cues = remove_repeats(cues)
    fragments_by_cue = [
        parse_markup("\n".join(cue.lines), cue.start, cue.end) for cue in unique_cues
    ]
    segments = []
    speaker = ""
    for cue, fragments, markers in zip(
        unique_cues, fragments_by_cue, _find_cue_markers(fragments_by_cue), strict=True
    ):
        if any(fragment.speaker for fragment in fragments):
            speaker = ""
        speech_fragments = list(_apply_markers(fragments, markers, speaker))
        speakers = [marker.speaker for marker in markers if marker.speaker is not None]
        speaker = speakers[-1] if speakers else speaker
        # A cue with only a label or a stamp is not untranscribed speech.
        if not markers or _join_fragments(speech_fragments).strip():
            segments += _build_cue_segments(cue, speech_fragments)
    note = Message("Lines that the captions repeat were read once.")
    reason = Message("Text outside the cues, not read as speech")
    return Transcript(
        tuple(sort_segments(segments)),
        notes=() if unique_cues == cues else (note,),
        omissions=tuple(build_omissions(reason, skipped_lines)),
    )


def _join_fragments(fragments: Sequence[TimedFragment]) -> str:
    return "".join(fragment.text for fragment in fragments)


def _find_cue_markers(fragments_by_cue: Sequence[Sequence[TimedFragment]]) -> list[list[Marker]]:
    """Return the markers of each cue, with offsets in the cue's plain text."""
    markers_by_cue: list[list[Marker]] = [[] for _ in fragments_by_cue]
    lines: list[Line] = []
    # The cue index and the offset of each line.
    positions: list[tuple[int, int]] = []
    for cue_index, fragments in enumerate(fragments_by_cue):
        text = _join_fragments(fragments)
        if voice := next((fragment.speaker for fragment in fragments if fragment.speaker), ""):
            markers_by_cue[cue_index] += _find_voice_header(text, voice)
            continue
        offset, starts_block = 0, True
        for line_text in LINE_BREAK_IN_LABEL.sub(" ", text).split("\n"):
            if line_text.strip():
                lines.append(Line(line_text, starts_block=starts_block))
                positions.append((cue_index, offset))
                starts_block = False
            offset += len(line_text) + 1
    for line, (cue_index, offset), markers in zip(
        lines, positions, find_markers(lines, has_times=True), strict=True
    ):
        # A dash starts the turn of another speaker, who has no label.
        if not markers and not line.starts_block and DIALOGUE_DASH.match(line.text):
            markers = [Marker(0, 0, "")]
        markers_by_cue[cue_index] += (
            marker._replace(start=offset + marker.start, end=offset + marker.end)
            for marker in markers
        )
    return markers_by_cue


def _find_voice_header(text: str, voice: str) -> list[Marker]:
    """Return the label that repeats a voice tag, and the stamps, as noScribe writes them."""
    label = parse_header(Line(text)).label
    is_repeated = label and label.style is LabelStyle.COLON and label.name == voice
    end = label.end if label and is_repeated else 0
    return add_inline_stamps(text, [Marker(0, end)] if end else [])


def _apply_markers(
    fragments: Sequence[TimedFragment], markers: Sequence[Marker], speaker: str
) -> Iterator[TimedFragment]:
    """Yield `fragments` without the text of `markers`. `speaker` applies up to the first label."""
    marker_index = offset = speech_start = 0
    for fragment in fragments:
        end = offset + len(fragment.text)
        # Pairs of a speaker and a text.
        parts: list[tuple[str, str]] = []
        while marker_index < len(markers) and (marker := markers[marker_index]).start < end:
            text = fragment.text[max(speech_start - offset, 0) : marker.start - offset]
            parts.append((speaker, f"{text} "))
            speaker = speaker if marker.speaker is None else marker.speaker
            speech_start, marker_index = marker.end, marker_index + 1
        parts.append((speaker, fragment.text[max(speech_start - offset, 0) :]))
        speech_indexes = [index for index, (_, text) in enumerate(parts) if text.strip()]
        for index, (part_speaker, text) in enumerate(parts):
            yield TimedFragment(
                text,
                fragment.start if index in speech_indexes[:1] else None,
                fragment.end if index in speech_indexes[-1:] else None,
                speaker=fragment.speaker or part_speaker,
            )
        offset = end


def _build_cue_segments(cue: Cue, all_fragments: Sequence[TimedFragment]) -> list[Segment]:
    fragments = [fragment for fragment in all_fragments if fragment.text.strip()]
    if not fragments:
        speaker = all_fragments[-1].speaker if all_fragments else ""
        return [Segment(cue.start, cue.end, speaker=speaker)]
    if any(fragment.start is not None or fragment.end is not None for fragment in fragments):
        if fragments[0].start is None:
            fragments[0] = replace(fragments[0], start=cue.start)
        if fragments[-1].end is None:
            fragments[-1] = replace(fragments[-1], end=cue.end)
    text = _join_fragments(all_fragments)
    return build_segments(text, cue.start, cue.end, fragments, inherits_speaker=False)
