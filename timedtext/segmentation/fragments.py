"""Transfer of times from another tool's text fragments to the tokenizer's words."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from rapidfuzz.distance import Levenshtein

from timedtext.exceptions import FormatError
from timedtext.records import Segment, Word
from timedtext.tokenizer import tokenize

MAX_SEGMENT_CHARACTERS = 200_000


@dataclass(frozen=True, slots=True)
class TimedFragment:
    """A subword, a word or several words, with the attributes that the source file has for it."""

    text: str
    start: float | None = None
    end: float | None = None
    confidence: float | None = None
    speaker: str = ""


def build_segments(
    text: str,
    start: float,
    end: float,
    fragments: Sequence[TimedFragment] = (),
    speaker: str = "",
    inherits_speaker: bool = True,
) -> list[Segment]:
    """Return `text` as one segment, or as several if the speaker of the `fragments` changes.

    The words come from `text`, even if it was corrected and the `fragments` were not. With
    `inherits_speaker`, a fragment without a speaker continues the turn before it.
    """
    if max(len(text), sum(len(fragment.text) for fragment in fragments)) > MAX_SEGMENT_CHARACTERS:
        raise FormatError(
            "A segment has more than %(limit)s characters.", limit=f"{MAX_SEGMENT_CHARACTERS:,}"
        )
    occurrences = tokenize(text)
    if not occurrences:
        return [Segment(start, end, speaker=speaker)]
    indexes_by_word = _match_fragments(occurrences, fragments)
    source_times = _get_source_times(indexes_by_word, fragments)
    times = _interpolate_times(source_times, occurrences, start, end)

    speaker_words = []
    for word_index, occurrence in enumerate(occurrences):
        indexes, bounds = indexes_by_word[word_index], slice(2 * word_index, 2 * word_index + 2)
        word_start, word_end = times[bounds]
        confidence = min(
            (value for index in indexes if (value := fragments[index].confidence) is not None),
            default=None,
        )
        if indexes and (fragments[indexes[0]].speaker or not inherits_speaker):
            speaker = fragments[indexes[0]].speaker
        is_timed = None not in source_times[bounds]
        word = Word(occurrence, word_start, word_end, confidence=confidence, timed=is_timed)
        speaker_words.append((speaker, word))
    turns = [
        (turn_speaker, tuple(word for _, word in group))
        for turn_speaker, group in groupby(speaker_words, lambda pair: pair[0])
    ]
    return [
        Segment(
            min(start, words[0].start) if index == 0 else words[0].start,
            max(end, words[-1].end) if index == len(turns) - 1 else words[-1].end,
            words,
            turn_speaker,
        )
        for index, (turn_speaker, words) in enumerate(turns)
    ]


def _concatenate_characters(texts: Sequence[str]) -> tuple[str, list[int]]:
    """Return the normalized non-space characters of `texts`, and each one's index in `texts`."""
    parts = ["".join(unicodedata.normalize("NFD", text).lower().split()) for text in texts]
    return "".join(parts), [index for index, part in enumerate(parts) for _ in part]


def _match_fragments(
    occurrences: Sequence[str], fragments: Sequence[TimedFragment]
) -> list[list[int]]:
    """Return, for each occurrence, the indexes of the fragments that its characters align with."""
    indexes_by_word: list[list[int]] = [[] for _ in occurrences]
    word_text, word_indexes = _concatenate_characters(occurrences)
    fragment_text, fragment_indexes = _concatenate_characters([item.text for item in fragments])
    for opcode in Levenshtein.opcodes(word_text, fragment_text):
        if opcode.tag in ("equal", "replace"):
            for word_index, fragment_index in zip(
                word_indexes[opcode.src_start : opcode.src_end],
                fragment_indexes[opcode.dest_start : opcode.dest_end],
                strict=True,
            ):
                if fragment_index not in indexes_by_word[word_index][-1:]:
                    indexes_by_word[word_index].append(fragment_index)
    return indexes_by_word


def _get_source_times(
    indexes_by_word: list[list[int]], fragments: Sequence[TimedFragment]
) -> list[float | None]:
    """Return each word's start and end in turn. A boundary inside a fragment is None."""
    times: list[float | None] = []
    for previous, current, following in zip(
        [[], *indexes_by_word[:-1]], indexes_by_word, [*indexes_by_word[1:], []], strict=True
    ):
        has_start = current and current[0] not in previous[-1:]
        has_end = current and current[-1] not in following[:1]
        times.append(fragments[current[0]].start if has_start else None)
        times.append(fragments[current[-1]].end if has_end else None)
    return times


def _interpolate_times(
    source_times: list[float | None], occurrences: Sequence[str], start: float, end: float
) -> list[float]:
    """Replace each None in proportion to word length, and make the times non-decreasing."""
    known_times = [time for time in source_times if time is not None]
    padded_times = [min([start, *known_times]), *source_times, max([end, *known_times])]
    lengths = (length for occurrence in occurrences for length in (0, len(occurrence)))
    # The character offset of each element of `padded_times`.
    offsets = list(accumulate([0, *lengths, 0]))
    anchors = [(index, time) for index, time in enumerate(padded_times) if time is not None]
    times = []
    for (left, left_time), (right, right_time) in pairwise(anchors):
        width = offsets[right] - offsets[left]
        for index in range(left + 1, right):
            fraction = (offsets[index] - offsets[left]) / width if width else float(left == 0)
            times.append(min(left_time + fraction * (right_time - left_time), right_time))
        times.append(right_time)
    return list(accumulate(times[:-1], max))
