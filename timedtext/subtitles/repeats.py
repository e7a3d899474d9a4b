"""Removal of the text that roll-up and karaoke-style captions show more than once."""

from dataclasses import replace
from itertools import pairwise

from timedtext.subtitles.cues import Cue
from timedtext.subtitles.markup import extract_words

MAX_TRANSITION_CUE_SECONDS = 0.05
MAX_ROLL_UP_GAP_SECONDS = 0.5
# CEA-608 rolls up to four rows, and CEA-708 a few more.
MAX_ROLL_UP_LINES = 8


def remove_repeats(cues: list[Cue]) -> list[Cue]:
    return _remove_rolled_lines(_merge_highlighted_cues(cues))


def _merge_highlighted_cues(cues: list[Cue]) -> list[Cue]:
    """Merge the copies of a cue that Whisper writes to underline each word in turn."""
    merged_cues = cues[:1]
    for previous, cue in pairwise(cues):
        if (
            any("<u>" in line for line in previous.lines + cue.lines)
            and previous.end == cue.start
            and extract_words(*previous.lines) == extract_words(*cue.lines)
        ):
            merged_cues[-1] = replace(merged_cues[-1], end=cue.end)
        else:
            merged_cues.append(cue)
    return merged_cues


def _remove_rolled_lines(cues: list[Cue]) -> list[Cue]:
    """Remove the leading lines of each cue that the previous cue ended with."""
    repeat_counts = [_count_rolled_lines(previous, cue) for previous, cue in pairwise(cues)]
    # A chant also repeats its lines, but has no new line below the repeat.
    is_rolling = any(
        repeat_count
        and extract_words(cue.lines[0]) != extract_words(cue.lines[-1])
        and repeat_count < len(cue.lines)
        and cue.start - previous.end <= MAX_ROLL_UP_GAP_SECONDS
        for repeat_count, (previous, cue) in zip(repeat_counts, pairwise(cues), strict=True)
    )
    if 3 * sum(map(bool, repeat_counts)) <= len(repeat_counts) or not is_rolling:
        return cues
    deduplicated_cues = (
        replace(cue, lines=cue.lines[repeat_count:])
        for cue, repeat_count in zip(cues, [0, *repeat_counts], strict=True)
    )
    return [cue for cue in deduplicated_cues if cue.lines]


def _count_rolled_lines(previous: Cue, cue: Cue) -> int:
    previous_lines = list(map(extract_words, previous.lines[-MAX_ROLL_UP_LINES:]))
    lines = list(map(extract_words, cue.lines[:MAX_ROLL_UP_LINES]))
    counts = [
        count for count in range(len(lines), 0, -1) if previous_lines[-count:] == lines[:count]
    ]
    if counts[:1] != [len(cue.lines)] or cue.end - cue.start <= MAX_TRANSITION_CUE_SECONDS:
        return max(counts, default=0)
    # The whole cue repeats. Its last line is new speech, unless lines only scroll out of view.
    return counts[1] if len(counts) > 1 else counts[0] * (len(previous.lines) > 1)
