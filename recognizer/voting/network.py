"""Progressive alignment of token sequences into a word transition network."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from recognizer.voting.anchors import find_anchors
from recognizer.voting.systems import Token

# One entry per system. None means that the system has no token here.
type Column = tuple[Token | None, ...]
# A column index and a token index. None marks an insertion or a deletion.
type Step = tuple[int | None, int | None]

# Dynamic programming runs only if one side is at most this long, which keeps the cost linear.
MAX_SEARCH_WIDTH = 32
GAP_COST = 1.0
# A substitution costs this much, plus up to 1 for the difference in spelling.
MIN_SUBSTITUTION_COST = 0.5
# The cost of aligning tokens that are at least MAX_TIME_DIFFERENCE_SECONDS apart. It separates
# dissimilar words, but not equal ones, whose times may be only estimates.
MAX_TIME_COST = 1.0
MAX_TIME_DIFFERENCE_SECONDS = 3.0
DIAGONAL, SKIP_COLUMN, SKIP_TOKEN = range(3)


def get_key(token: Token | None) -> str:
    return token.key if token else ""


def build_network(sequences: Sequence[Sequence[Token]]) -> list[Column]:
    """Align each sequence with the network of the previous ones."""
    columns: list[Column] = []
    index_by_keys: dict[tuple[str, ...], int] = {}
    for index, tokens in enumerate(sequences):
        equal_index = index_by_keys.setdefault(tuple(token.key for token in tokens), index)
        if equal_index < index:
            # Equal sequences share one alignment, so that they vote together in every column.
            iterator = iter(tokens)
            columns = [(*column, column[equal_index] and next(iterator)) for column in columns]
            continue
        empty_column = (None,) * index
        columns = [
            (
                *(empty_column if column_index is None else columns[column_index]),
                None if token_index is None else tokens[token_index],
            )
            for column_index, token_index in _align_sequence(columns, tokens)
        ]
    return columns


def _align_sequence(columns: Sequence[Column], tokens: Sequence[Token]) -> Iterator[Step]:
    consensus = [
        Counter(token.key for token in column if token).most_common(1)[0][0] for column in columns
    ]
    column_start = token_start = 0
    for column_index, token_index in find_anchors(consensus, [token.key for token in tokens]):
        yield from _align_gap(
            columns, tokens, range(column_start, column_index), range(token_start, token_index)
        )
        yield column_index, token_index
        column_start, token_start = column_index + 1, token_index + 1
    yield from _align_gap(
        columns, tokens, range(column_start, len(columns)), range(token_start, len(tokens))
    )


def _align_gap(
    columns: Sequence[Column], tokens: Sequence[Token], column_range: range, token_range: range
) -> Iterator[Step]:
    """Align the items between two anchors. A large gap is halved, by time if there are times."""
    if not column_range and not token_range:
        return
    if min(len(column_range), len(token_range)) <= MAX_SEARCH_WIDTH:
        yield from _search_alignment(columns, tokens, column_range, token_range)
        return
    column_split, token_split = len(column_range) // 2, len(token_range) // 2
    split_time = _get_column_time(columns[column_range[column_split]])
    if split_time is not None and tokens[0].time is not None:
        token_split = bisect_left(
            token_range, split_time, key=lambda index: tokens[index].time or 0.0
        )
    yield from _align_gap(columns, tokens, column_range[:column_split], token_range[:token_split])
    yield from _align_gap(columns, tokens, column_range[column_split:], token_range[token_split:])


def _search_alignment(
    columns: Sequence[Column], tokens: Sequence[Token], column_range: range, token_range: range
) -> list[Step]:
    """Return the alignment with the lowest cost, summed over the systems in the network."""
    insertion_cost = GAP_COST * (len(columns[0]) if columns else 1)
    costs = [insertion_cost * count for count in range(len(token_range) + 1)]
    moves = [bytes([SKIP_TOKEN]) * len(costs)]
    for column in map(columns.__getitem__, column_range):
        deletion_cost = GAP_COST * (len(column) - column.count(None))
        previous_costs, costs, row_moves = costs, [costs[0] + deletion_cost], [SKIP_COLUMN]
        for offset, token in enumerate(map(tokens.__getitem__, token_range)):
            match_cost = sum(_compute_pair_cost(other, token) for other in column)
            # If the times give no order, the network's tokens precede the new ones.
            is_later = (_get_column_time(column) or 0.0) > (token.time or float("inf"))
            cost, _, move = min(
                (previous_costs[offset] + match_cost, 0, DIAGONAL),
                (previous_costs[offset + 1] + deletion_cost, 1 if is_later else 3, SKIP_COLUMN),
                (costs[offset] + insertion_cost, 2, SKIP_TOKEN),
            )
            costs.append(cost)
            row_moves.append(move)
        moves.append(bytes(row_moves))
    steps: list[Step] = []
    row, offset = len(column_range), len(token_range)
    while row or offset:
        move = moves[row][offset]
        row, offset = row - (move != SKIP_TOKEN), offset - (move != SKIP_COLUMN)
        column_index = None if move == SKIP_TOKEN else column_range[row]
        steps.append((column_index, None if move == SKIP_COLUMN else token_range[offset]))
    return steps[::-1]


def _compute_pair_cost(other: Token | None, token: Token) -> float:
    """Return a multiple of 1/1024, so that sums are exact and ties do not depend on rounding."""
    if other is None:
        return GAP_COST
    cost = 0.0
    if other.key != token.key:
        cost = MIN_SUBSTITUTION_COST + Levenshtein.normalized_distance(other.key, token.key)
    if other.time is not None and token.time is not None:
        cost += MAX_TIME_COST * min(abs(other.time - token.time) / MAX_TIME_DIFFERENCE_SECONDS, 1)
    return round(cost * 1024) / 1024


def _get_column_time(column: Column) -> float | None:
    return next((token.time for token in column if token and token.time is not None), None)
