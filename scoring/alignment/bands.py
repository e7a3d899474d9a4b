"""Bands of the cost table that provably contain every minimum-cost path of two long lattices.

Each block of reference rows has a lower bound on its cost, wherever in the hypothesis it is
aligned. As in A*, a cell is dropped if its cost plus the bounds of the later blocks exceeds a
limit, and the limit is raised until a path remains. At usual error rates the bounds are nearly
tight, so the bands are narrow. On repetitive or unrelated text they widen towards the whole table.

A mandatory word is on every path of its lattice, and costs `word_cost` to skip.
"""

from itertools import pairwise

import numpy as np

from scoring.alignment.search import Array, NodeArrays, compile_search, slice_nodes
from scoring.exceptions import ScoringError

MAX_TABLE_CELLS = 10**10
MAX_CELLS_IN_MEMORY = 6 * 10**7
# The hypothesis is divided into tiles of this many mandatory words, and a window starts at each.
TILE_WORD_COUNT = 128
WINDOW_TILE_COUNT = 4
# A block is aligned exactly with its most similar window and with this many on each side.
NEIGHBOR_WINDOW_COUNT = 3
# Words are counted by bucket. A collision only lowers a bound.
BUCKET_COUNT = 4096
# The first limit exceeds the sum of the bounds by the cost of this many words.
INITIAL_SLACK_WORDS = 256
SLACK_GROWTH_FACTOR = 3
# Covers the rounding of float32 costs.
COST_TOLERANCE = 1.0


class BandSearch:
    """The arguments are those of `scoring.alignment.search`, for one pair of lattices."""

    def __init__(
        self,
        ref: NodeArrays,
        hyp: NodeArrays,
        fragment_matches: Array,
        substitution_cost: np.float32,
        word_cost: float,
    ) -> None:
        self._ref, self._hyp, self._fragment_matches = ref, hyp, fragment_matches
        self._substitution_cost, self._word_cost = substitution_cost, word_cost
        checkpoints = compile_search().find_checkpoints(ref.first_links, ref.second_links)
        # The first and last node of each block.
        self._blocks = list(pairwise(reversed(checkpoints)))
        self._max_height = max(last - first for first, last in self._blocks)
        # Shape (column_count,): the number of mandatory words up to each column.
        self._hyp_word_counts = np.cumsum(self._build_mandatory_mask(hyp))

    def find_bands(self) -> Array:
        """Return `bands`, or raise ScoringError if they exceed the limits of time or memory."""
        bounds = self._compute_block_bounds()
        later_bounds = bounds.sum() - np.cumsum(bounds)
        slack = INITIAL_SLACK_WORDS * self._word_cost
        while (bands := self._prune_table(bounds.sum() + slack - later_bounds)) is None:
            slack *= SLACK_GROWTH_FACTOR
        return bands

    def _prune_table(self, max_costs: Array) -> Array | None:
        """Return the bands of the paths within `max_costs`, which has a limit per block's last row.

        Return None if there is no such path.
        """
        word_counts = self._hyp_word_counts
        bands = np.zeros((len(self._ref.word_ids), 2), np.int64)
        start, row = 0, np.zeros(1, np.float32)
        for (first_node, last_node), max_cost in zip(self._blocks, max_costs, strict=True):
            # A path advances by at most a word per row, and by the insertions that it can afford.
            insertion_counts = (max_cost - row) / self._word_cost
            max_word_count = (word_counts[start : start + len(row)] + insertion_counts).max()
            end = self._find_column(int(max_word_count) + last_node - first_node + 1)
            row = self._compute_last_row(
                first_node, last_node, start, max(end, start + len(row)), row
            )
            retained_columns = start + np.flatnonzero(row <= max_cost)
            if not len(retained_columns):
                return None
            end = retained_columns[-1] + 1
            bands[last_node] = start, end
            # A band starts at a mandatory word that no retained path visits, or at column 0.
            next_start = self._find_column(word_counts[max(retained_columns[0] - 1, start)])
            start, row = next_start, row[next_start - start : end - start]
        is_complete = end == len(word_counts) and row[-1] <= max_costs[-1] - COST_TOLERANCE
        return bands if is_complete else None

    def _compute_block_bounds(self) -> Array:
        """Return a lower bound on the cost of each block, of shape (block_count,)."""
        ref, fragment_count = self._ref, len(self._fragment_matches)
        is_counted = self._build_mandatory_mask(ref) & (ref.word_ids >= fragment_count)
        window_counts = self._count_window_words()
        bounds = np.zeros(len(self._blocks))
        for block, (first_node, last_node) in enumerate(self._blocks):
            nodes = slice(first_node + 1, last_node + 1)
            word_ids = ref.word_ids[nodes][is_counted[nodes]]
            buckets, counts = np.unique(word_ids % BUCKET_COUNT, return_counts=True)
            # Shape (window_count,). Each word that a window lacks is an error there.
            shared_counts = np.minimum(window_counts[buckets], counts[:, None], dtype=np.int32)
            error_counts = len(word_ids) - shared_counts.sum(axis=0) - window_counts[-1]

            best_window = int(error_counts.argmin())
            first_window = max(best_window - NEIGHBOR_WINDOW_COUNT, 0)
            last_window = best_window + NEIGHBOR_WINDOW_COUNT
            start = self._find_column(first_window * TILE_WORD_COUNT)
            end = self._find_column((last_window + WINDOW_TILE_COUNT) * TILE_WORD_COUNT)
            free_row = np.zeros(end - start, np.float32)
            near_cost = self._compute_last_row(first_node, last_node, start, end, free_row).min()

            # A path that fits in no window has at least this many insertions.
            row_word_count = np.count_nonzero(ref.word_ids[nodes] >= 0)
            insertion_count = (WINDOW_TILE_COUNT - 1) * TILE_WORD_COUNT - row_word_count
            far_counts = np.delete(error_counts, slice(first_window, last_window + 1))
            far_cost = far_counts.min(initial=insertion_count) * self._word_cost
            bounds[block] = max(min(np.floor(near_cost), far_cost), 0)
        return bounds

    def _count_window_words(self) -> Array:
        """Return shape (BUCKET_COUNT + 1, window_count). The last row counts the fragments."""
        is_word = self._hyp.word_ids >= 0
        word_ids = self._hyp.word_ids[is_word]
        is_fragment = word_ids < len(self._fragment_matches)
        buckets = np.where(is_fragment, BUCKET_COUNT, word_ids % BUCKET_COUNT)
        tiles = self._hyp_word_counts // TILE_WORD_COUNT
        window_counts = np.zeros((BUCKET_COUNT + 1, tiles[-1] + 1), np.int32)
        for offset in range(WINDOW_TILE_COUNT):
            windows = tiles[is_word] - offset
            np.add.at(window_counts, (buckets[windows >= 0], windows[windows >= 0]), 1)
        return window_counts

    def _compute_last_row(
        self, first_node: int, last_node: int, start: int, end: int, first_row: Array
    ) -> Array:
        """Return a block's last row from column `start` to `end`. `first_row` may end earlier."""
        if len(self._ref.word_ids) * (end - start) > MAX_TABLE_CELLS:
            raise ScoringError(
                "One piece is too long to be scored with alternatives. Cut it in parts."
            )
        if self._max_height * (end - start) > MAX_CELLS_IN_MEMORY:
            raise ScoringError("One pair of braces { } holds too much text to be scored.")
        table = np.empty((last_node - first_node + 1, end - start), np.float32)
        table[0] = np.inf
        table[0, : len(first_row)] = first_row
        band = slice_nodes(self._hyp, start, end)
        compile_search().fill_rows(
            table,
            first_node,
            last_node,
            self._ref,
            band,
            self._fragment_matches,
            self._substitution_cost,
        )
        last_row: Array = table[-1].copy()
        return last_row

    def _find_column(self, word_count: int) -> int:
        """Return the column of mandatory word number `word_count`, or else the column count."""
        return int(np.searchsorted(self._hyp_word_counts, word_count))

    def _build_mandatory_mask(self, nodes: NodeArrays) -> Array:
        indexes = np.arange(len(nodes.word_ids))
        predecessors = indexes - np.maximum(nodes.first_links, nodes.second_links)
        # A node is on every path unless a later node links to an earlier one.
        min_later_predecessors = np.minimum.accumulate(predecessors[::-1])[::-1]
        is_on_every_path = np.append(min_later_predecessors[1:] >= indexes[:-1], True)
        mask: Array = is_on_every_path & (nodes.skip_costs == self._word_cost)
        return mask
