"""Smooths a sequence of speaker labels."""

import numpy as np

from aligner.array_types import Float64Array, Int64Array


def find_cheapest_labels(costs: Float64Array, change_costs: Float64Array) -> Int64Array:
    """Return the label sequence of least cost.

    `costs` has shape (step_count, label_count). `change_costs[i]` applies if the labels of steps
    i and i + 1 differ.
    """
    totals = costs.astype(np.float64)
    for step, change_cost in enumerate(change_costs):
        totals[step + 1] += np.minimum(totals[step], totals[step].min() + change_cost)
    labels = totals.argmin(axis=1)
    for step in reversed(range(len(change_costs))):
        if totals[step, labels[step + 1]] <= totals[step].min() + change_costs[step]:
            labels[step] = labels[step + 1]
    return labels
