"""Lists of alternatives with costs. A cost is a negative log prior, relative to the best one."""

from collections.abc import Hashable, Iterable
from operator import itemgetter

from lexicon.ipa import Phones

# Pronunciations with their costs.
Variants = list[tuple[Phones, float]]
# Spoken forms, as space-separated words, with their costs.
Readings = list[tuple[str, float]]

MAX_VARIANT_COUNT = 12


def select_best[T: Hashable](
    candidates: Iterable[tuple[T, float]], limit: int = MAX_VARIANT_COUNT
) -> list[tuple[T, float]]:
    """Return up to `limit` distinct candidates by ascending cost. Ties keep their order."""
    costs: dict[T, float] = {}
    for candidate, cost in sorted(candidates, key=itemgetter(1)):
        costs.setdefault(candidate, cost)
    return list(costs.items())[:limit]


def add_cost[T: Hashable](
    candidates: Iterable[tuple[T, float]], extra_cost: float
) -> list[tuple[T, float]]:
    return [(candidate, cost + extra_cost) for candidate, cost in candidates]


def assign_rank_costs[T: Hashable](
    candidates: Iterable[T], first_cost: float = 0.0, step: float = 0.5
) -> list[tuple[T, float]]:
    """Pair each candidate with a cost that starts at `first_cost` and grows by `step`."""
    return [(candidate, first_cost + step * rank) for rank, candidate in enumerate(candidates)]


def concatenate_variants(parts: Iterable[Variants], limit: int = MAX_VARIANT_COUNT) -> Variants:
    """Return the best concatenations of one variant per part, by beam search of width `limit`."""
    beam: Variants = [((), 0.0)]
    for part in parts:
        extensions = (
            (prefix + phones, prefix_cost + cost)
            for prefix, prefix_cost in beam
            for phones, cost in part
        )
        beam = select_best(extensions, limit)
    return beam


def concatenate_readings(parts: Iterable[Readings], limit: int) -> Readings:
    """Return up to `limit` best concatenations of one reading per part."""
    split_parts = ([(tuple(text.split()), cost) for text, cost in part] for part in parts)
    return [(" ".join(words), cost) for words, cost in concatenate_variants(split_parts, limit)]
