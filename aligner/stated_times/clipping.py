"""Omits the text whose times lie outside the audio."""

from dataclasses import replace

from aligner.alignment.time_adjustment import interpolate_word_times
from timedtext.clock import format_clock
from timedtext.exceptions import DoslovaError, Message
from timedtext.records import Annotation, Omission, Segment, Transcript, Word


def clip_transcript(transcript: Transcript, duration: float) -> Transcript:
    """Return the part of `transcript` from 0 to `duration` seconds, with omissions for the rest.

    Raise DoslovaError if the transcript has text, but none within that range.
    """
    if not transcript.timed:
        return transcript
    segments: list[Segment] = []
    early_words: list[Word] = []
    late_words: list[Word] = []
    for segment in transcript.segments:
        words = []
        for word in segment.words:
            # An interpolated time is too imprecise to tell on which side of the limit a word is.
            span = word if word.timed else segment
            if _is_within(span, duration):
                words.append(word)
            else:
                (late_words if span.start >= 0 else early_words).append(word)
        if words or (not segment.words and _is_within(segment, duration)):
            segments.append(_clip_segment(replace(segment, words=tuple(words)), duration))
    if late_words and not any(segment.words for segment in segments):
        raise DoslovaError(
            "The transcript has text at %(text)s, but the audio ends at %(end)s. "
            "Is it cut short, or another recording?",
            text=format_clock(late_words[0].start),
            end=format_clock(duration),
        )
    tiers = tuple(
        replace(
            tier,
            annotations=tuple(
                replace(annotation, start=max(annotation.start, 0))
                for annotation in tier.annotations
                if _is_within(annotation, duration)
            ),
        )
        for tier in transcript.tiers
    )
    omitted_annotation_count = sum(
        len(tier.annotations) - len(clipped_tier.annotations)
        for tier, clipped_tier in zip(transcript.tiers, tiers, strict=True)
    )
    omissions = _build_omissions(early_words, late_words, omitted_annotation_count, duration)
    return replace(
        transcript,
        segments=tuple(segments),
        tiers=tiers,
        omissions=(*transcript.omissions, *omissions),
    )


def _is_within(span: Word | Segment | Annotation, duration: float) -> bool:
    """Return whether any of `span` lies from 0 to `duration` seconds."""
    return span.start < duration and (span.start >= 0 or span.end > 0)


def _clip_segment(segment: Segment, duration: float) -> Segment:
    start, end = max(segment.start, 0), min(segment.end, duration)
    words = segment.words
    if any(word.start < 0 or word.end > duration for word in words):
        if all(word.timed for word in words):
            words = tuple(
                replace(word, start=max(word.start, 0), end=min(word.end, duration))
                for word in words
            )
        else:
            words = interpolate_word_times(words, start, end)
    return replace(segment, start=start, end=end, words=words)


def _build_omissions(
    early_words: list[Word], late_words: list[Word], annotation_count: int, duration: float
) -> list[Omission]:
    omissions = []
    if early_words:
        reason = Message(
            "Words before the start of the audio, left out (%(count)s)", count=len(early_words)
        )
        omissions.append(Omission(reason, (Segment(0, 0, tuple(early_words)).text,)))
    if late_words:
        reason = Message(
            "Words after the audio's end at %(end)s, left out (%(count)s, from %(start)s)",
            end=format_clock(duration),
            count=len(late_words),
            start=format_clock(late_words[0].start),
        )
        omissions.append(Omission(reason, (Segment(0, 0, tuple(late_words)).text,)))
    if annotation_count:
        reason = Message(
            "Annotations of other tiers outside the audio, left out (%(count)s)",
            count=annotation_count,
        )
        omissions.append(Omission(reason))
    return omissions
