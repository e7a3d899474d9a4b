"""Splitting of segments into captions of limited width and duration."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

from timedtext.records import Segment, Transcript, Word
from timedtext.segmentation.sentences import CLAUSE_END, SENTENCE_END
from timedtext.subtitles.widths import compute_display_width, compute_display_widths
from timedtext.tokenizer import append_separators

MAX_LINE_COLUMNS = 42
MAX_CAPTION_SECONDS = 7.0
# The cost of a line break is the width of the longer line, less this after punctuation.
PUNCTUATION_BONUS_COLUMNS = 20


@dataclass(frozen=True, slots=True)
class Caption:
    start: float
    end: float
    speaker: str
    # One or two lines. The first includes the speaker's label.
    lines: list[str]


def build_captions(
    transcript: Transcript, format_label: Callable[[str], str] = lambda speaker: ""
) -> list[Caption]:
    captions = [
        caption
        for segment in transcript.segments
        for caption in _split_segment(segment, format_label(segment.speaker))
    ]
    return sorted(captions, key=lambda caption: caption.start)


def _split_segment(segment: Segment, label: str) -> Iterator[Caption]:
    words, first = segment.words, 0
    layout = _LineLayout(words, label)
    while first < len(words):
        stop = first + _count_fitting_words(words, first, layout)
        if stop < len(words):
            stop = _find_caption_break(words, first, stop)
        start = words[first].start if first else segment.start
        end = words[stop - 1].end if stop < len(words) else segment.end
        if words[first].timed and end - start > MAX_CAPTION_SECONDS:
            start = words[first].start
            end = min(end, max(words[stop - 1].end, start + MAX_CAPTION_SECONDS))
        lines = layout.wrap_lines(first, stop)
        yield Caption(start, max(end, start + 0.001), segment.speaker, lines)
        first = stop


def _count_fitting_words(words: Sequence[Word], first: int, layout: _LineLayout) -> int:
    """Return how many `words` from index `first` fit in one caption, at least 1."""
    stops = range(first + 2, min(first + 2 * MAX_LINE_COLUMNS, len(words)) + 1)
    return 1 + bisect_left(stops, True, key=partial(_is_over_limit, words, layout, first))


def _is_over_limit(words: Sequence[Word], layout: _LineLayout, first: int, stop: int) -> bool:
    last_word = words[stop - 1]
    # Interpolated times do not force a split, because the source's cue may be correct.
    if last_word.timed and last_word.end - words[first].start > MAX_CAPTION_SECONDS:
        return True
    return not layout.can_fit(first, stop)


def _find_caption_break(words: Sequence[Word], first: int, max_stop: int) -> int:
    """Return the index of the next caption's first word, at most `max_stop`.

    Prefer punctuation and pauses, and avoid a very short last caption.
    """
    word_count = max_stop - first
    ideal_index = min(max_stop, (first + len(words) + 1) // 2)

    def score_break(index: int) -> float:
        pause_seconds = min(words[index].start - words[index - 1].end, 1.0)
        distance = abs(index - ideal_index) / word_count
        return _score_punctuation(words[index - 1]) + pause_seconds - distance

    return max(range(first + max(word_count // 3, 1), max_stop + 1), key=score_break)


def _score_punctuation(word: Word) -> float:
    """Return 1 if `word` ends a sentence, 0.5 if it ends a clause, and otherwise 0."""
    if word.occurrence.isalpha():
        return 0.0
    if SENTENCE_END.search(word.occurrence):
        return 1.0
    return 0.5 if CLAUSE_END.search(word.occurrence) else 0.0


class _LineLayout:
    """Wraps any range of a segment's words, from index `first` to before `stop`, after `label`."""

    def __init__(self, words: Sequence[Word], label: str) -> None:
        self._words, self._label = words, label
        self._label_width = compute_display_width(label)
        self._texts = append_separators([word.occurrence for word in words])
        # The columns of each word if the segment were one line without a label.
        self._starts = list(accumulate(compute_display_widths(self._texts), initial=0))
        self._ends = [
            next_start - (text[-1:] == " ")
            for text, next_start in zip(self._texts, self._starts[1:], strict=True)
        ]

    def can_fit(self, first: int, stop: int) -> bool:
        """Return whether each line of `wrap_lines` has at most MAX_LINE_COLUMNS."""
        origin, end = self._starts[first] - self._label_width, self._ends[stop - 1]
        if end - origin <= MAX_LINE_COLUMNS:
            return True
        if not (indexes := self._list_fitting_breaks(first, stop)):
            return False
        # Only a break without a space can leave one column too many, and the first leaves most.
        if end - self._starts[indexes[0]] > MAX_LINE_COLUMNS:
            return self._find_break(first, stop) != indexes[0]
        return True

    def wrap_lines(self, first: int, stop: int) -> list[str]:
        """Return one line if the text fits, and otherwise two lines of similar width."""
        width = self._label_width + self._ends[stop - 1] - self._starts[first]
        index = stop if width <= MAX_LINE_COLUMNS else self._find_break(first, stop)
        first_line = self._label + "".join(self._texts[first:index])
        lines = first_line.rstrip(" "), "".join(self._texts[index:stop]).rstrip(" ")
        return [line for line in lines if line]

    def _find_break(self, first: int, stop: int) -> int:
        """Return the index of the second line's first word."""
        compute_width = partial(self._compute_longer_width, first, stop)
        if indexes := self._list_fitting_breaks(first, stop):
            return min(
                indexes,
                key=lambda index: (
                    compute_width(index)
                    - PUNCTUATION_BONUS_COLUMNS
                    * _score_punctuation(self._words[index - 1 if index > first else stop - 1])
                ),
            )
        return min(range(first + (not self._label), stop), key=compute_width, default=first)

    def _compute_longer_width(self, first: int, stop: int, index: int) -> int:
        """Return the longer line's width for a break before `index`, which counts as one space."""
        column = self._ends[index - 1] if index > first else self._starts[first] - 1
        first_width = self._label_width + column - self._starts[first]
        return max(first_width, self._ends[stop - 1] - column - 1)

    def _list_fitting_breaks(self, first: int, stop: int) -> range:
        """Return the indexes for which `_compute_longer_width` is at most MAX_LINE_COLUMNS."""
        min_column = self._ends[stop - 1] - 1 - MAX_LINE_COLUMNS
        max_column = self._starts[first] - self._label_width + MAX_LINE_COLUMNS
        # A label can be alone on the first line.
        if self._label and min_column < self._starts[first] <= max_column + 1:
            min_index = first
        else:
            min_index = bisect_left(self._ends, min_column, first, stop - 1) + 1
        if self._starts[first] > max_column + 1:
            return range(0)
        return range(min_index, bisect_right(self._ends, max_column, first, stop - 1) + 1)
