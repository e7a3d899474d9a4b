"""Packs manual spans into encoder windows, so that little time goes to untranscribed audio."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from aligner.acoustic.blocks import Block
from aligner.frames import FRAMES_PER_SECOND, round_to_frame
from aligner.types import Passage, Token
from audio.decode import SAMPLE_RATE
from audio.source import AudioSource
from audio.types import Waveform

# Slowed by 10%, a packed window still fits the encoder's 30 s.
PACKED_WINDOW_SECONDS = 27
# The audio that is read on each side of a span.
CONTEXT_SECONDS = 0.4
MAX_SPAN_SECONDS = 20


@dataclass(frozen=True, slots=True)
class TrainingSpan:
    audio: AudioSource
    start: float
    end: float
    tokens: Sequence[Token]
    # False for text that the previous model flagged. It is used for calibration, not for training.
    is_trusted: bool = True
    # The text is a recognizer's, so the heads that score this audio must not train on it.
    is_draft: bool = False


@dataclass(frozen=True, slots=True)
class TrainingWindow:
    samples: Waveform
    # One for each span, with times relative to the start of `samples`.
    passages: list[Passage]
    spans: list[TrainingSpan]
    # The block whose window `samples` is, or None if the spans were packed.
    block: Block | None = None


def split_spans(spans: Iterable[TrainingSpan]) -> Iterator[TrainingSpan]:
    """Remove wildcards from the spans, and split the rest into at most MAX_SPAN_SECONDS each."""
    for span in spans:
        for is_wildcard, tokens in groupby(span.tokens, key=lambda token: not token.pronunciations):
            if not is_wildcard:
                yield from _split_at_pauses(span, list(tokens))


def slice_span(span: TrainingSpan, tokens: Sequence[Token]) -> TrainingSpan:
    """Return the part of `span` that holds `tokens`, which are consecutive tokens of it."""
    start = span.start if tokens[0] is span.tokens[0] else tokens[0].word.start
    end = span.end if tokens[-1] is span.tokens[-1] else tokens[-1].word.end
    return replace(span, start=start, end=end, tokens=tokens)


def _split_at_pauses(span: TrainingSpan, tokens: Sequence[Token]) -> Iterator[TrainingSpan]:
    part = slice_span(span, tokens)
    if 0 < part.end - part.start <= MAX_SPAN_SECONDS:
        yield part
    elif len(tokens) > 1 and part.end > part.start:
        middle_half = range(max(len(tokens) // 4, 1), len(tokens) * 3 // 4 + 1)
        split_index = max(
            middle_half, key=lambda index: tokens[index].word.start - tokens[index - 1].word.end
        )
        yield from _split_at_pauses(span, tokens[:split_index])
        yield from _split_at_pauses(span, tokens[split_index:])


def pack_spans(spans: Iterable[TrainingSpan]) -> Iterator[TrainingWindow]:
    """Concatenate the spans' audio. Spans whose context overlaps are read without a splice."""
    chunks: list[Waveform] = []
    passages: list[Passage] = []
    packed_spans: list[TrainingSpan] = []
    packed_frame_count = 0
    # The source and the frames of the contiguous audio that ends the current window.
    audio, read_start, read_end = None, 0, 0
    for span in spans:
        start_frame = round_to_frame(span.start - CONTEXT_SECONDS)
        end_frame = round_to_frame(span.end + CONTEXT_SECONDS)
        is_contiguous = span.audio is audio and read_start <= start_frame <= read_end <= end_frame
        added_frame_count = end_frame - (read_end if is_contiguous else start_frame)
        if packed_frame_count + added_frame_count > PACKED_WINDOW_SECONDS * FRAMES_PER_SECOND:
            yield _build_window(chunks, passages, packed_spans)
            chunks, passages, packed_spans, packed_frame_count, is_contiguous = [], [], [], 0, False
        if not is_contiguous:
            read_start = read_end = start_frame
        chunks.append(span.audio.read(read_end / FRAMES_PER_SECOND, end_frame / FRAMES_PER_SECOND))
        offset = (packed_frame_count - read_end) / FRAMES_PER_SECOND
        passages.append(Passage(span.start + offset, span.end + offset, span.tokens))
        packed_spans.append(span)
        packed_frame_count += end_frame - read_end
        audio, read_end = span.audio, end_frame
    if passages:
        yield _build_window(chunks, passages, packed_spans)


def _build_window(
    chunks: list[Waveform], passages: list[Passage], spans: list[TrainingSpan]
) -> TrainingWindow:
    samples = np.concatenate(chunks)
    padding = PACKED_WINDOW_SECONDS * SAMPLE_RATE - len(samples)
    return TrainingWindow(np.pad(samples, (0, padding)), passages, spans)
