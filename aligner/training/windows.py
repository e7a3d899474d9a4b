"""Chooses the audio that is encoded for a set of spans: whole blocks, or packed windows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from aligner.acoustic.blocks import Block
from aligner.frames import BLOCK_SECONDS, MARGIN_SECONDS
from aligner.training.packing import TrainingSpan, TrainingWindow, pack_spans, slice_span
from aligner.types import Passage, Token
from timedtext.spans import sum_durations

# Packing is cheaper than encoding a block that has less manual speech than this, although
# alignment has often left the block in the feature cache.
MIN_BLOCK_SPEECH_SECONDS = 5
# A manual span may extend this far into its block's margins.
MAX_OVERHANG_SECONDS = MARGIN_SECONDS / 2


def iter_training_windows(spans: Sequence[TrainingSpan]) -> Iterator[TrainingWindow]:
    """Yield windows that together contain the spans, except words that cross a block's boundary.

    A draft is never packed, because its block determines which folds may train on it.
    """
    sparse_spans = []
    for block, block_spans in _group_by_block(spans).items():
        seconds = sum_durations(block_spans)
        if seconds < MIN_BLOCK_SPEECH_SECONDS and not any(span.is_draft for span in block_spans):
            sparse_spans += block_spans
            continue
        start, _ = block.window
        passages = [Passage(s.start - start, s.end - start, s.tokens) for s in block_spans]
        yield TrainingWindow(block.read_window(), passages, block_spans, block)
    yield from pack_spans(sparse_spans)


def sample_blocks(spans: Sequence[TrainingSpan], seconds: float, seed: int) -> list[TrainingSpan]:
    """Return the spans of random blocks, which last about `seconds` at most, in order."""
    groups = list(_group_by_block(spans).values())
    order = np.random.default_rng(seed).permutation(len(groups))
    durations = np.array([sum_durations(groups[index]) for index in order])
    selected_indices = sorted(order[durations.cumsum() - durations < seconds])
    return [span for index in selected_indices for span in groups[index]]


def _group_by_block(spans: Sequence[TrainingSpan]) -> dict[Block, list[TrainingSpan]]:
    spans_by_block = defaultdict(list)
    for span in spans:
        for block, part in _split_at_blocks(span):
            spans_by_block[block].append(part)
    return spans_by_block


def _split_at_blocks(span: TrainingSpan) -> Iterator[tuple[Block, TrainingSpan]]:
    """Yield the parts of `span` that lie within one block."""
    overhang = 0 if span.is_draft else MAX_OVERHANG_SECONDS

    def find_block_index(start: float, end: float) -> int | None:
        index = int((start + end) / 2 // BLOCK_SECONDS)
        is_inside = (
            index * BLOCK_SECONDS - overhang <= start
            and end <= (index + 1) * BLOCK_SECONDS + overhang
        )
        return index if is_inside else None

    def find_token_block_index(token: Token) -> int | None:
        return find_block_index(token.word.start, token.word.end)

    if (span_index := find_block_index(span.start, span.end)) is not None:
        yield Block(span.audio, span_index), span
        return
    for index, tokens in groupby(span.tokens, find_token_block_index):
        if index is not None:
            part = slice_span(span, list(tokens))
            start = max(part.start, index * BLOCK_SECONDS - overhang)
            end = min(part.end, (index + 1) * BLOCK_SECONDS + overhang)
            yield Block(span.audio, index), replace(part, start=start, end=end)
