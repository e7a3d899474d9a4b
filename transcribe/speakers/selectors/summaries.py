"""The speakers of one recording, as the speakers page and its endpoint list them."""

from collections import defaultdict
from dataclasses import dataclass

from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment, Speaker
from transcribe.speakers.selectors.suggestions import suggest_speakers

MAX_SAMPLE_SECONDS = 10.0


@dataclass(frozen=True)
class SpeakerSummary:
    speaker: Speaker
    segment_count: int
    seconds: float
    # The start of the speaker's longest segment, and the end of a sample from there.
    sample_start: float
    sample_end: float
    sample_text: str
    suggested_name: str | None


def summarize_speakers(recording: Recording, with_suggestions: bool) -> list[SpeakerSummary]:
    """Return the speakers who have a segment, in order of first appearance."""
    segments = recording.segments.filter(removed=False, speaker__isnull=False).defer("rows")
    segments_by_speaker: dict[Speaker, list[Segment]] = defaultdict(list)
    for segment in segments.select_related("speaker").order_by("start"):
        assert segment.speaker
        segments_by_speaker[segment.speaker].append(segment)
    suggestions = suggest_speakers(recording) if with_suggestions else {}
    return [
        _build_summary(speaker, speaker_segments, suggestions.get(speaker.pk))
        for speaker, speaker_segments in segments_by_speaker.items()
    ]


def _build_summary(
    speaker: Speaker, segments: list[Segment], suggestion: Speaker | None
) -> SpeakerSummary:
    sample = max(segments, key=lambda segment: segment.end - segment.start)
    return SpeakerSummary(
        speaker=speaker,
        segment_count=len(segments),
        seconds=round(sum(segment.end - segment.start for segment in segments), 3),
        sample_start=sample.start,
        sample_end=min(sample.end, sample.start + MAX_SAMPLE_SECONDS),
        sample_text=str(sample),
        suggested_name=suggestion.name if suggestion else None,
    )
