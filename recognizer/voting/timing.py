"""Gives the winning words times, from the first system with the finest time resolution."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from aligner.alignment.time_adjustment import (
    MIN_WORD_SECONDS,
    clamp_words_after,
    clamp_words_before,
    interpolate_word_times,
    resize_word,
)
from recognizer.voting.output_words import OutputWord
from recognizer.voting.systems import System
from timedtext.spans import get_midpoint

# The duration of a word after the last timed one, if no system has a time for it.
DEFAULT_WORD_SECONDS = 0.3


def assign_times(
    words: Sequence[OutputWord], systems: Sequence[System], ranking: Sequence[int]
) -> None:
    """Update `words` in place. At least one of `systems` must have times."""
    timed_indexes = sorted(
        (index for index in ranking if systems[index].time_resolution),
        key=lambda index: -systems[index].time_resolution,
    )
    has_times = []
    for output in words:
        index = next((index for index in timed_indexes if output.slot.words[index]), None)
        has_times.append(index is not None)
        if index is not None and index != output.system_index:
            _copy_times(output, index)
    _interpolate_missing_times(words, has_times)
    _restore_order(words, timed_indexes[0])
    words_by_speaker: dict[str, list[OutputWord]] = {}
    for output in words:
        words_by_speaker.setdefault(output.speaker, []).append(output)
    for speaker_words in words_by_speaker.values():
        _resolve_overlaps(speaker_words, timed_indexes[0])


def _copy_times(output: OutputWord, system_index: int) -> None:
    sources = [source.word for source in output.slot.words[system_index]]
    if len(sources) != output.slot_word_count:
        words = [source.word for source in output.slot.words[output.system_index]]
        start, end = sources[0].start, max(word.end for word in sources)
        is_timed = len(words) == 1 and all(word.timed for word in sources)
        sources = [
            replace(word, timed=is_timed) for word in interpolate_word_times(words, start, end)
        ]
    source = sources[output.offset]
    phones = source.phones if source.wordform == output.word.wordform else ()
    output.word = replace(
        output.word, start=source.start, end=source.end, timed=source.timed, phones=phones
    )


def _interpolate_missing_times(words: Sequence[OutputWord], has_times: Sequence[bool]) -> None:
    """Spread each run of untimed words over the gap between its neighbors."""
    for is_timed, group in groupby(range(len(words)), has_times.__getitem__):
        if is_timed:
            continue
        indexes = list(group)
        start = words[indexes[0] - 1].word.end if indexes[0] else 0.0
        end = start + DEFAULT_WORD_SECONDS * len(indexes)
        if indexes[-1] + 1 < len(words):
            end = max(words[indexes[-1] + 1].word.start, start)
        run = interpolate_word_times([words[index].word for index in indexes], start, end)
        for index, word in zip(indexes, run, strict=True):
            words[index].word = word


def _restore_order(words: Sequence[OutputWord], reference_index: int) -> None:
    """Move each word that system `reference_index` lacks, if its time is out of order."""
    for previous, output in pairwise(words):
        if not output.slot.words[reference_index] and output.word.start < previous.word.start:
            [output.word] = clamp_words_after([output.word], previous.word.end)
    for following, output in pairwise(reversed(words)):
        if not output.slot.words[reference_index] and output.word.start > following.word.start:
            [output.word] = clamp_words_before([output.word], following.word.start)


def _resolve_overlaps(words: Sequence[OutputWord], reference_index: int) -> None:
    """Fit the words that system `reference_index` lacks between one speaker's other words."""
    is_foreign = [not output.slot.words[reference_index] for output in words]
    limit = float("inf")
    for output, needs_clamping in zip(words[::-1], is_foreign[::-1], strict=True):
        if needs_clamping:
            [output.word] = clamp_words_before([output.word], limit)
        # A recognizer extends a word over adjacent speech that it omitted.
        limit = output.word.start if needs_clamping else get_midpoint(output.word)
    is_previous_moved = False
    for index in range(1, len(words)):
        previous, output = words[index - 1], words[index]
        is_adjustable = is_foreign[index - 1] or is_foreign[index] or is_previous_moved
        is_previous_moved = False
        if not is_adjustable or previous.word.end <= output.word.start:
            continue
        boundary = previous.word.end
        if not is_foreign[index - 1]:
            boundary = min(max(output.word.start, previous.word.start + MIN_WORD_SECONDS), boundary)
            previous.word = resize_word(previous.word, previous.word.start, boundary)
        original_end = output.word.end
        [output.word] = clamp_words_after([output.word], previous.word.end)
        is_previous_moved = output.word.end > original_end
