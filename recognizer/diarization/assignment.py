"""Gives a transcript's words to the speakers of a diarization. It loads no model library."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from aligner.array_types import Float64Array
from recognizer.diarization.viterbi import find_cheapest_labels
from timedtext.records import Segment, Word
from timedtext.segmentation.sentences import CLAUSE_END, SENTENCE_END

# A word costs a speaker the fraction of it that the speaker's turns miss, plus its distance in
# seconds from those turns, up to this value.
MAX_DISTANCE_COST = 1.0
# The cost of a speaker change after a word, by its punctuation. A pause reduces it.
WORD_CHANGE_COST, CLAUSE_CHANGE_COST, SENTENCE_CHANGE_COST = 2.0, 1.2, 0.2
CHANGE_DECAY_SECONDS = 0.5
# A segment without words is divided into slices, which are labeled like words.
SLICE_SECONDS, SLICE_CHANGE_COST = 0.1, 4.0
# A segment that is farther than this from every turn gets no speaker.
MAX_TURN_DISTANCE_SECONDS = 1.0
MIN_OVERLAP_SECONDS = 0.1


class SpeakerTimeline:
    """The turns of a diarization, which are segments without words, indexed by speaker."""

    def __init__(self, turns: Iterable[Segment]) -> None:
        spans: dict[str, list[list[float]]] = defaultdict(list)
        for turn in sorted(turns, key=lambda turn: turn.start):
            speaker_spans = spans[turn.speaker]
            if speaker_spans and turn.start <= speaker_spans[-1][1]:
                speaker_spans[-1][1] = max(speaker_spans[-1][1], turn.end)
            else:
                speaker_spans.append([turn.start, turn.end])
        # In order of first appearance.
        self.speakers = list(spans)
        # Each speaker's alternating starts and ends, and the seconds spoken up to each of them.
        self._bounds = [np.ravel(speaker_spans) for speaker_spans in spans.values()]
        self._totals = [
            np.cumsum(np.diff(bounds, prepend=bounds[0]) * (np.arange(len(bounds)) % 2))
            for bounds in self._bounds
        ]

    def compute_spoken_seconds(self, spans: Float64Array) -> Float64Array:
        """Map `spans`, of shape (span_count, 2), to each speaker's seconds within each of them."""
        seconds = np.zeros((len(spans), len(self.speakers)))
        for column, (bounds, totals) in enumerate(zip(self._bounds, self._totals, strict=True)):
            seconds[:, column] = np.diff(np.interp(spans, bounds, totals))[:, 0]
        return seconds

    def find_overlaps(self) -> list[tuple[float, float]]:
        """Return the sorted (start, end) seconds in which several speakers talk."""
        events = sorted(
            (float(time), -1 if index % 2 else 1)
            for bounds in self._bounds
            for index, time in enumerate(bounds)
        )
        overlaps, active_count, start = [], 0, 0.0
        for time, step in events:
            active_count += step
            if (active_count, step) == (2, 1):
                start = time
            elif (active_count, step) == (1, -1) and time - start >= MIN_OVERLAP_SECONDS:
                overlaps.append((start, time))
        return overlaps

    def find_main_speaker(self, segment: Segment) -> str:
        """Return the speaker who fits the whole of `segment` best, or "" if no turn is near."""
        distance = MAX_TURN_DISTANCE_SECONDS
        padded_span = np.array([[segment.start - distance, segment.end + distance]])
        if not self.compute_spoken_seconds(padded_span).any():
            return ""
        return self.speakers[self._compute_costs(_list_spans(segment)).sum(axis=0).argmin()]

    def split_segment(self, segment: Segment) -> list[Segment]:
        """Return `segment` as consecutive parts, each with one speaker.

        A segment stays whole if the times of its words are only estimates.
        """
        main_speaker, words = self.find_main_speaker(segment), segment.words
        if not main_speaker or (words and not any(word.timed for word in words)):
            return [replace(segment, speaker=main_speaker)]
        spans = _list_spans(segment)
        change_costs = (
            _compute_change_costs(words) if words else np.full(len(spans) - 1, SLICE_CHANGE_COST)
        )
        labels = find_cheapest_labels(self._compute_costs(spans), change_costs)
        parts = []
        for label, group in groupby(range(len(spans)), labels.__getitem__):
            indices = list(group)
            first, last = indices[0], indices[-1]
            start = segment.start if first == 0 else float(spans[first, 0])
            end = segment.end if last == len(spans) - 1 else float(spans[last, 1])
            parts.append(Segment(start, end, words[first : last + 1], self.speakers[label]))
        return parts

    def _compute_costs(self, spans: Float64Array) -> Float64Array:
        """Return shape (span_count, speaker_count)."""
        durations = np.maximum(np.diff(spans), 0.001)
        costs = 1 - self.compute_spoken_seconds(spans) / durations
        midpoints = spans.mean(axis=1)
        for column, bounds in enumerate(self._bounds):
            indices = np.searchsorted(bounds, midpoints)
            neighbors = bounds.take([indices - 1, indices], mode="clip")
            distances = np.abs(neighbors - midpoints).min(axis=0) * (indices % 2 == 0)
            costs[:, column] += np.minimum(distances, MAX_DISTANCE_COST)
        return costs


def _list_spans(segment: Segment) -> Float64Array:
    """Return the (start, end) of each word, or of each slice if the segment has no words."""
    if segment.words:
        return np.array([(word.start, word.end) for word in segment.words], np.float64)
    slice_count = max(round((segment.end - segment.start) / SLICE_SECONDS), 1)
    return np.array(list(pairwise(np.linspace(segment.start, segment.end, slice_count + 1))))


def _compute_change_costs(words: Sequence[Word]) -> Float64Array:
    costs = []
    for word, next_word in pairwise(words):
        cost = WORD_CHANGE_COST
        if SENTENCE_END.search(word.occurrence):
            cost = SENTENCE_CHANGE_COST
        elif CLAUSE_END.search(word.occurrence):
            cost = CLAUSE_CHANGE_COST
        costs.append(cost * np.exp(-max(next_word.start - word.end, 0) / CHANGE_DECAY_SECONDS))
    return np.array(costs)
