"""The report that tells the user what was read from a transcript file, and what was omitted."""

from dataclasses import dataclass
from itertools import islice

from timedtext.exceptions import Message
from timedtext.options import format_name_list
from timedtext.records import Omission, Segment, Transcript

PREVIEW_LINE_COUNT = 5
MAX_PREVIEW_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class ReadReport:
    format_name: str
    # In order of first appearance.
    speakers: tuple[str, ...]
    # Excludes segments without words.
    segment_count: int
    word_count: int
    # The first segments, as "Ann: Where were you?".
    preview_lines: tuple[str, ...]
    notes: tuple[Message, ...]
    omissions: tuple[Omission, ...]

    @property
    def messages(self) -> list[Message]:
        """The summary, the notes and the omissions, each as a complete sentence."""
        summary = Message(
            "Format: %(format)s. Segments: %(segment_count)s. Words: %(word_count)s. "
            "Speakers: %(speakers)s.",
            format=self.format_name,
            segment_count=self.segment_count,
            word_count=self.word_count,
            speakers=format_name_list(self.speakers) or Message("none named"),
        )
        return [summary, *self.notes, *map(describe_omission, self.omissions)]


def build_read_report(transcript: Transcript) -> ReadReport:
    segments = [segment for segment in transcript.segments if segment.words]
    return ReadReport(
        format_name=transcript.format_name,
        speakers=tuple(dict.fromkeys(segment.speaker for segment in segments if segment.speaker)),
        segment_count=len(segments),
        word_count=sum(len(segment.words) for segment in segments),
        preview_lines=tuple(map(_format_preview_line, islice(segments, PREVIEW_LINE_COUNT))),
        notes=transcript.notes,
        omissions=transcript.omissions,
    )


def describe_omission(omission: Omission) -> Message:
    """Return the reason, followed by the excerpts, which are truncated if long or numerous."""
    if not omission.excerpts:
        return Message("%(reason)s.", reason=omission.reason)
    excerpts = format_name_list(omission.excerpts)
    return Message("%(reason)s: %(excerpts)s.", reason=omission.reason, excerpts=excerpts)


def _format_preview_line(segment: Segment) -> str:
    line = f"{segment.speaker}: {segment.text}" if segment.speaker else segment.text
    return line if len(line) <= MAX_PREVIEW_CHARACTERS else f"{line[:MAX_PREVIEW_CHARACTERS]}…"
