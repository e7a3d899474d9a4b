"""Turns a forced alignment into timed words, and adjusts the neighbors' times to match."""

from dataclasses import replace

from aligner.alignment.forced import AlignedToken, ForcedAlignment
from aligner.alignment.refinement import get_refinable_tokens, refine_boundaries
from aligner.alignment.time_adjustment import (
    Words,
    clamp_words_after,
    clamp_words_before,
    resize_word,
)
from aligner.array_types import Float32Array
from aligner.frames import TIMING_FRAMES_PER_FRAME, TIMING_FRAMES_PER_SECOND, round_to_frame
from aligner.types import Passage
from timedtext.records import Phone, Word


def assign_word_times(
    inventory: tuple[str, ...],
    timing_log_likelihoods: Float32Array,
    alignment: ForcedAlignment,
    passage: Passage,
    exact: bool,
) -> tuple[Words, Words, Words]:
    """Return the passage's words, the neighbors before them and the neighbors after them.

    `timing_log_likelihoods` has shape (timing_frame_count, class_count + 1) and starts at the
    alignment's frame offset.
    """
    min_frame, max_frame = alignment.min_frame, alignment.max_frame
    if exact:
        min_frame = round_to_frame(passage.start) - alignment.frame_offset
        max_frame = round_to_frame(passage.end) - alignment.frame_offset
    timed_words: dict[int, Word] = {}
    if tokens := get_refinable_tokens(alignment):
        token_boundaries = refine_boundaries(
            inventory, timing_log_likelihoods, alignment, min_frame, max_frame
        )
        for token, boundaries in zip(tokens, token_boundaries, strict=True):
            timed_words[id(token)] = _build_timed_word(token, boundaries, alignment.frame_offset)
    words = tuple(timed_words[id(token)] for token in alignment.words)

    before = [token.word for token in passage.before]
    after = [token.word for token in passage.after]
    # Only the boundary that faces the passage may move.
    if left := timed_words.get(id(alignment.before)):
        before[-1] = resize_word(before[-1], before[-1].start, left.end, left.phones)
    if right := timed_words.get(id(alignment.after)):
        after[0] = resize_word(after[0], right.start, after[0].end, right.phones)
    if words:
        before_limit, after_limit = words[0].start, words[-1].end
    else:
        before_limit = after[0].start if after else passage.end
        after_limit = min(before_limit, before[-1].end if before else 0.0)
    return words, clamp_words_before(before, before_limit), clamp_words_after(after, after_limit)


def _build_timed_word(token: AlignedToken, boundaries: list[int], frame_offset: int) -> Word:
    """Return the token's word. `boundaries` are timing frames relative to `frame_offset`."""
    offset = frame_offset * TIMING_FRAMES_PER_FRAME
    times = [(offset + boundary) / TIMING_FRAMES_PER_SECOND for boundary in boundaries]
    word, pronunciation = token.token.word, token.pronunciation
    symbols = pronunciation.phones if pronunciation else ()
    if len(symbols) != len(times) - 1:
        symbols = ()
    return replace(
        word,
        start=times[0],
        end=times[-1],
        phones=tuple(map(Phone, symbols, times, times[1:], strict=False)),
        spoken=pronunciation.spoken if pronunciation else word.spoken,
        timed=True,
    )
