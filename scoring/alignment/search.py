"""The minimum-cost path through two lattices, by dynamic programming.

Small inputs run this code in the interpreter and large ones compile it, so it uses only the
subset of Python that Numba supports. Rows of the cost table are reference nodes (`ref`), and
columns are hypothesis nodes (`hyp`).

`fragment_matches` is a bool array of shape (fragment_count, word_count). Fragments have the lowest
word ids, so a word id is a fragment if it is a valid row index.

A block is the rows between two checkpoints, and its band is the range of columns that is searched.
`bands` has shape (reference node count, 2): the start and end column, at each block's last node.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# The word ids of nodes that emit no word.
JUNCTION_ID, EPSILON_ID = -1, -2
# About one row of costs in this many is stored. The others are recomputed during the backtrace.
CHECKPOINT_INTERVAL_ROWS = 256
Array = NDArray[Any]


class NodeArrays(NamedTuple):
    """Lattice nodes, as arrays of shape (node_count,). Each lattice starts with a junction."""

    word_ids: Array
    # The distances back to the two predecessors.
    first_links: Array
    second_links: Array
    # The cost of deleting or inserting the node.
    skip_costs: Array


def slice_nodes(nodes: NodeArrays, start: int, end: int) -> NodeArrays:
    return NodeArrays(
        nodes.word_ids[start:end],
        nodes.first_links[start:end],
        nodes.second_links[start:end],
        nodes.skip_costs[start:end],
    )


def _is_match(ref_word: int, hyp_word: int, fragment_matches: Array) -> Any:
    if ref_word == hyp_word:
        return True
    if ref_word < len(fragment_matches):
        return fragment_matches[ref_word, hyp_word]
    return hyp_word < len(fragment_matches) and fragment_matches[hyp_word, ref_word]


def fill_rows(
    table: Array,
    first_node: int,
    last_node: int,
    ref: NodeArrays,
    hyp: NodeArrays,
    fragment_matches: Array,
    substitution_cost: Any,
) -> None:
    """Compute the rows of the nodes up to `last_node`, given that of `first_node` in `table[0]`.

    `table` has shape (at least last_node - first_node + 1, at least the node count of `hyp`).
    The row of node 0 is completed with the insertions that precede the first word.
    """
    hyp_words, first_links, second_links, skip_costs = hyp
    is_linear = (
        not len(fragment_matches) and (hyp_words[1:] >= 0).all() and (first_links == 1).all()
    )
    if first_node == 0:
        row = table[0]
        for column in range(1, len(hyp_words)):
            cost = min(row[column - first_links[column]], row[column - second_links[column]])
            row[column] = min(row[column], cost + skip_costs[column])
    for node in range(first_node + 1, last_node + 1):
        row_index, ref_word = node - first_node, ref.word_ids[node]
        row, previous_row = table[row_index], table[row_index - ref.first_links[node]]
        if ref_word == JUNCTION_ID:
            second_row = table[row_index - ref.second_links[node]]
            for column in range(len(hyp_words)):
                row[column] = min(previous_row[column], second_row[column])
            continue
        deletion_cost = ref.skip_costs[node]
        row[0] = previous_row[0] + deletion_cost
        if is_linear and ref_word >= 0:
            _fill_linear_row(row, previous_row, ref_word, deletion_cost, hyp, substitution_cost)
            continue
        for column in range(1, len(hyp_words)):
            hyp_word, left = hyp_words[column], column - first_links[column]
            if hyp_word == JUNCTION_ID:
                row[column] = min(row[left], row[column - second_links[column]])
                continue
            cost = previous_row[column] + deletion_cost
            if ref_word >= 0 and hyp_word >= 0:
                diagonal = previous_row[left]
                is_match = _is_match(ref_word, hyp_word, fragment_matches)
                cost = min(cost, diagonal if is_match else diagonal + substitution_cost)
            row[column] = min(cost, row[left] + skip_costs[column])


def _fill_linear_row(
    row: Array,
    previous_row: Array,
    ref_word: int,
    deletion_cost: Any,
    hyp: NodeArrays,
    substitution_cost: Any,
) -> None:
    """Compute a row for a hypothesis without alternatives, in two loops that compile better."""
    cells, above = row[1:], previous_row[1:]
    hyp_words, skip_costs = hyp.word_ids[1:], hyp.skip_costs[1:]
    for index in range(len(hyp_words)):
        cells[index] = min(
            above[index] + deletion_cost,
            previous_row[index]
            if hyp_words[index] == ref_word
            else previous_row[index] + substitution_cost,
        )
    cost = row[0]
    for index in range(len(hyp_words)):
        cost = min(cells[index], cost + skip_costs[index])
        cells[index] = cost


def find_checkpoints(first_links: Array, second_links: Array) -> list[int]:
    """Return nodes that lie on every path, about CHECKPOINT_INTERVAL_ROWS apart, last first."""
    checkpoints = [len(first_links) - 1]
    min_predecessor = checkpoints[0]
    for node in range(len(first_links) - 1, 0, -1):
        if node <= min_predecessor and checkpoints[-1] - node >= CHECKPOINT_INTERVAL_ROWS:
            checkpoints.append(node)
        min_predecessor = min(min_predecessor, node - max(first_links[node], second_links[node]))
    checkpoints.append(0)
    return checkpoints


def _trace_best_path(
    ref: NodeArrays,
    hyp: NodeArrays,
    bands: Array,
    fragment_matches: Array,
    substitution_cost: Any,
    path: Array,
) -> int:
    """Write the steps of the best path to `path` in reverse order, and return their number."""
    checkpoints = find_checkpoints(ref.first_links, ref.second_links)
    block_count = len(checkpoints) - 1
    max_height = max([checkpoints[block] - checkpoints[block + 1] for block in range(block_count)])
    width = max([bands[node, 1] - bands[node, 0] for node in checkpoints[:-1]])
    table = np.empty((max_height + 1, width), np.float32)
    # The first row of each block. Like `checkpoints`, the blocks are in reverse order.
    first_rows = np.full((block_count, width), np.inf, np.float32)
    first_rows[-1, 0] = 0
    for block in range(block_count - 1, 0, -1):
        first_node, last_node = checkpoints[block + 1], checkpoints[block]
        start, end = bands[last_node, 0], bands[last_node, 1]
        table[0] = first_rows[block]
        band = slice_nodes(hyp, start, end)
        fill_rows(table, first_node, last_node, ref, band, fragment_matches, substitution_cost)
        last_row = table[last_node - first_node]
        next_start = bands[checkpoints[block - 1], 0]
        for column in range(next_start, end):
            first_rows[block - 1, column - next_start] = last_row[column - start]

    step_count, node, end = 0, checkpoints[0], len(hyp.word_ids)
    for block in range(block_count):
        first_node, start = checkpoints[block + 1], bands[node, 0]
        table[0] = first_rows[block]
        # `column` is relative to the band.
        band, column = slice_nodes(hyp, start, end), end - start - 1
        fill_rows(table, first_node, node, ref, band, fragment_matches, substitution_cost)
        while node > first_node or (node == 0 and column > 0):
            row = table[node - first_node]
            ref_word, hyp_word = ref.word_ids[node], band.word_ids[column]
            up, left = node - ref.first_links[node], column - band.first_links[column]
            if node > 0 and ref_word == JUNCTION_ID:
                is_first_best = table[up - first_node, column] == row[column]
                node = up if is_first_best else node - ref.second_links[node]
                continue
            if column > 0 and hyp_word == JUNCTION_ID:
                column = left if row[left] == row[column] else column - band.second_links[column]
                continue
            # sclite breaks ties in this order: match or substitution, insertion, deletion.
            is_diagonal = is_match = False
            if ref_word >= 0 and hyp_word >= 0:
                is_match = _is_match(ref_word, hyp_word, fragment_matches)
                diagonal = table[up - first_node, left]
                is_diagonal = row[column] == (
                    diagonal if is_match else diagonal + substitution_cost
                )
            is_insertion = (
                not is_diagonal
                and column > 0
                and row[column] == row[left] + band.skip_costs[column]
            )
            path[step_count, 0] = node if ref_word >= 0 and not is_insertion else 0
            has_hyp_word = hyp_word >= 0 and (is_diagonal or is_insertion)
            path[step_count, 1] = start + column if has_hyp_word else 0
            path[step_count, 2] = is_diagonal and is_match
            if path[step_count, 0] or path[step_count, 1]:
                step_count += 1
            node = node if is_insertion else up
            column = left if is_diagonal or is_insertion else column
        end = start + column + 1
    return step_count


def find_best_paths(
    ref: NodeArrays,
    hyp: NodeArrays,
    ref_offsets: Array,
    hyp_offsets: Array,
    bands: Array,
    fragment_matches: Array,
    substitution_cost: Any,
) -> tuple[Array, Array]:
    """Align each pair of concatenated lattices. The offsets have shape (pair_count + 1,).

    Return the concatenated paths, of shape (step_count, 3), and their offsets. A step has the
    reference node and the hypothesis node within their lattices (0 for none), and 1 if they match.
    """
    paths = np.zeros((len(ref.word_ids) + len(hyp.word_ids), 3), np.int32)
    path_offsets = np.zeros(len(ref_offsets), np.int64)
    for pair in range(len(ref_offsets) - 1):
        pair_ref = slice_nodes(ref, ref_offsets[pair], ref_offsets[pair + 1])
        pair_hyp = slice_nodes(hyp, hyp_offsets[pair], hyp_offsets[pair + 1])
        path = paths[path_offsets[pair] :]
        step_count = _trace_best_path(
            pair_ref,
            pair_hyp,
            bands[ref_offsets[pair] :],
            fragment_matches,
            substitution_cost,
            path,
        )
        for step in range(step_count // 2):
            mirror = step_count - 1 - step
            for field in range(3):
                path[step, field], path[mirror, field] = path[mirror, field], path[step, field]
        path_offsets[pair + 1] = path_offsets[pair] + step_count
    return paths[: path_offsets[-1]], path_offsets


class CompiledSearch(NamedTuple):
    find_best_paths: Callable[..., tuple[Array, Array]]
    find_checkpoints: Callable[[Array, Array], list[int]]
    fill_rows: Callable[..., None]


@cache
def compile_search() -> CompiledSearch:
    """Return this module's functions, which Numba compiles or loads on their first call."""
    from numba import njit
    from numba.extending import register_jitable

    register_jitable(inline="always")(_is_match)
    for helper in (slice_nodes, fill_rows, _fill_linear_row, find_checkpoints, _trace_best_path):
        register_jitable(helper)
    compile_function = njit(cache=True, nogil=True)
    return CompiledSearch(
        compile_function(find_best_paths),
        compile_function(find_checkpoints),
        compile_function(fill_rows),
    )
