"""Compute the state of segments after an undo, with times that do not overlap their neighbors."""

from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.lineage import LineageGraph
from transcribe.corpus.services.change_log import ChangeWriter
from transcribe.corpus.time_spans import subtract_spans
from transcribe.corpus.word_rows import WordRow, compute_row_midpoint, get_word_ids, unpack_words
from transcribe.corrections.replay.regrouping import replay_logs
from transcribe.corrections.replay.segment_replay import RevertedWord, SegmentReplay
from transcribe.corrections.replay.time_fitting import fit_word_times
from transcribe.corrections.replay.word_pairs import is_covered
from transcribe.corrections.selectors.segment_logs import load_segment_logs

# Segments within this distance of a rebuilt one can constrain its times.
NEIGHBOR_DISTANCE_SECONDS = 10.0


@dataclass
class SegmentState:
    """The state that `segment` is to have. The model instance is unchanged until it is written."""

    segment: Segment
    rows: list[WordRow]
    start: float
    end: float
    speaker_id: int | None
    is_placeholder: bool
    superseded: set[RevertedWord] = field(default_factory=set)

    @property
    def is_removed(self) -> bool:
        return not self.rows and not self.is_placeholder

    @property
    def is_changed(self) -> bool:
        segment = self.segment
        if self.is_removed and segment.removed:
            return self.speaker_id != segment.speaker_id
        stored = segment.rows, segment.start, segment.end, segment.speaker_id, segment.removed
        return stored != (self.rows, self.start, self.end, self.speaker_id, self.is_removed)

    @property
    def is_retimed(self) -> bool:
        segment = self.segment
        stored = segment.start, segment.end, segment.removed, _list_times(segment.rows)
        return stored != (self.start, self.end, self.is_removed, _list_times(self.rows))

    def write_segment(self, writer: ChangeWriter) -> None:
        self.segment.speaker_id = self.speaker_id
        writer.update_segment(
            self.segment, unpack_words(self.rows), (self.start, self.end), self.is_removed
        )


def _list_times(rows: Sequence[WordRow]) -> list[tuple[float, float]]:
    return [(row.start, row.end) for row in rows]


def build_stored_state(segment: Segment) -> SegmentState:
    is_placeholder = not segment.rows and not segment.removed
    return SegmentState(
        segment, segment.rows, segment.start, segment.end, segment.speaker_id, is_placeholder
    )


def rebuild_segments(
    recording: Recording,
    segments: Sequence[Segment],
    reverted_ids: Set[int] = frozenset(),
    lineages: LineageGraph | None = None,
) -> list[SegmentState]:
    """Return the new states of `segments`, their lineages and their neighbors.

    The caller locks the recording. `reverted_ids` are the changes whose undo is in progress.
    """
    lineages = lineages or LineageGraph(recording.pk)
    replays: dict[int, SegmentReplay] = {}
    states = _replay_lineages(recording, segments, reverted_ids, lineages, replays)
    for state in _replay_lineages(
        recording, _load_neighbors(recording, states), reverted_ids, lineages, replays
    ):
        # A neighbor regains the words and times that an earlier undo could not restore to it.
        states.append(state if state.is_retimed else build_stored_state(state.segment))
    _drop_displaced_words(states, replays)

    states_by_speaker = defaultdict(list)
    for state in states:
        states_by_speaker[state.speaker_id].append(state)
    for speaker_states in states_by_speaker.values():
        _fit_times(speaker_states)
    return states


def _load_neighbors(recording: Recording, states: Sequence[SegmentState]) -> list[Segment]:
    """Return the other segments near those of `states` whose times change."""
    loaded_ids = {state.segment.pk for state in states}
    spans = sorted(
        (min(state.start, state.segment.start), max(state.end, state.segment.end))
        for state in states
        if state.is_retimed
    )
    starts = [start for start, _end in spans]
    max_duration = max((end - start for start, end in spans), default=0)
    neighbor_ids = []
    for pk, start, end in recording.segments.values_list("pk", "start", "end"):
        window_start = start - NEIGHBOR_DISTANCE_SECONDS
        window_end = end + NEIGHBOR_DISTANCE_SECONDS
        candidates = spans[
            bisect_left(starts, window_start - max_duration) : bisect(starts, window_end)
        ]
        if pk not in loaded_ids and any(span_end > window_start for _start, span_end in candidates):
            neighbor_ids.append(pk)
    return list(Segment.objects.in_bulk(neighbor_ids).values())


def _replay_lineages(
    recording: Recording,
    segments: Sequence[Segment],
    reverted_ids: Set[int],
    lineages: LineageGraph,
    replays: dict[int, SegmentReplay],
) -> list[SegmentState]:
    """Return the replayed states of `segments` and their lineages, and add to `replays`."""
    if not segments:
        return []
    segment_ids = {segment.pk for segment in segments}
    other_ids = lineages.find_connected_ids(segment_ids) - segment_ids
    segments = [*segments, *Segment.objects.in_bulk(other_ids).values()]
    logs = load_segment_logs(recording, segments, reverted_ids)
    replays |= replay_logs({pk: segment_log.steps for pk, segment_log in logs.items()})
    redacted_ids = set().union(*(segment_log.redacted_ids for segment_log in logs.values()))
    return [
        SegmentState(
            segment,
            [row for row in replays[segment.pk].get_rows() if row.id not in redacted_ids],
            *replays[segment.pk].get_attributes(),
            superseded=replays[segment.pk].superseded,
        )
        for segment in segments
    ]


def _drop_displaced_words(
    states: Sequence[SegmentState], replays: dict[int, SegmentReplay]
) -> None:
    """Do not restore a word over, or beyond, words that another segment gained since."""
    indexed_rows = sorted(
        ((compute_row_midpoint(row), row, state) for state in states for row in state.rows),
        key=lambda item: item[0],
    )
    midpoints = [item[0] for item in indexed_rows]
    for state in states:
        replay, stored_ids = replays[state.segment.pk], set(get_word_ids(state.segment.rows))
        restored = {
            row.id: replay.removed_by[row.id]
            for row in state.rows
            if row.id in replay.removed_by and row.id not in stored_ids
        }
        if not restored:
            continue
        revision = min(removal.change.revision for removal in restored.values())
        window_start = min(row.start for row in state.rows) - NEIGHBOR_DISTANCE_SECONDS
        window_end = max(row.end for row in state.rows) + NEIGHBOR_DISTANCE_SECONDS
        nearby_rows = indexed_rows[bisect(midpoints, window_start) : bisect(midpoints, window_end)]
        newer_rows = [
            row
            for _midpoint, row, other in nearby_rows
            if other is not state
            and (
                state.speaker_id == other.speaker_id or not (state.speaker_id and other.speaker_id)
            )
            and replays[other.segment.pk].created_revisions.get(row.id, 0) >= revision
        ]
        retained_ids = _select_contiguous_ids(state.rows, restored.keys(), newer_rows)
        state.superseded |= {restored[word_id] for word_id in restored.keys() - retained_ids}
        state.rows = [row for row in state.rows if row.id in retained_ids]


def _select_contiguous_ids(
    rows: Sequence[WordRow], restored_ids: Iterable[int], newer_rows: Sequence[WordRow]
) -> set[int]:
    """Keep every unrestored word, and the restored ones on the same side of `newer_rows`."""
    fixed_ids = set(get_word_ids(rows)).difference(restored_ids)
    boundaries = [compute_row_midpoint(row) for row in newer_rows]
    groups = defaultdict(set)
    for row in rows:
        if row.id in fixed_ids or not is_covered(row, newer_rows):
            groups[bisect(boundaries, compute_row_midpoint(row))].add(row.id)
    ranked_groups = sorted(groups.values(), key=lambda ids: (len(ids & fixed_ids), len(ids)))
    return fixed_ids.union(*ranked_groups[-1:])


def _fit_times(states: Sequence[SegmentState]) -> None:
    """Remove the overlaps that restoring caused among one speaker's words and segments."""
    ordered_states = sorted(
        (state for state in states if state.rows),
        key=lambda state: median(map(compute_row_midpoint, state.rows)),
    )
    restored_ids = set()
    for state in ordered_states:
        if state.is_retimed:
            stored_times = {(row.id, row.start, row.end) for row in state.segment.rows}
            restored_ids |= {
                row.id for row in state.rows if (row.id, row.start, row.end) not in stored_times
            }
    fitted_rows = iter(
        fit_word_times([row for state in ordered_states for row in state.rows], restored_ids)
    )
    for state in ordered_states:
        state.rows = [next(fitted_rows) for _row in state.rows]
        state.start = min(state.start, *(row.start for row in state.rows))
        state.end = max(state.end, *(row.end for row in state.rows))
    for left, right in pairwise(ordered_states):
        if left.end > right.start and (left.is_retimed or right.is_retimed):
            left.end = max(right.start, *(row.end for row in left.rows))
            right.start = min(left.end, *(row.start for row in right.rows))
    for state in states:
        if not state.rows and state.is_placeholder and state.is_changed:
            spans = [(other.start, other.end) for other in ordered_states]
            free_spans = subtract_spans((state.start, state.end), spans)
            state.is_placeholder = bool(free_spans)
            if free_spans:
                state.start, state.end = max(free_spans, key=lambda span: span[1] - span[0])
