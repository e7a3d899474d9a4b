"""Lineages: the sets of segments that have exchanged words, and so share one history."""

from collections import defaultdict
from collections.abc import Iterable

from transcribe.corpus.models.change import Patch


class LineageGraph:
    """The links that a recording's splits and joins have made, loaded in one query."""

    def __init__(self, recording_id: int) -> None:
        self._neighbors: defaultdict[int, set[int]] = defaultdict(set)
        links = Patch.objects.filter(group__recording=recording_id).values_list("group", "segment")
        for group_id, segment_id in links:
            self._neighbors[group_id].add(segment_id)
            self._neighbors[segment_id].add(group_id)

    def find_connected_ids(self, segment_ids: Iterable[int]) -> set[int]:
        """Return `segment_ids`, and each segment that is connected to one of them."""
        lineage_ids = set(segment_ids)
        stack = list(lineage_ids)
        while stack:
            new_ids = self._neighbors[stack.pop()] - lineage_ids
            lineage_ids |= new_ids
            stack += new_ids
        return lineage_ids


def get_lineage_ids(recording_id: int, segment_ids: Iterable[int]) -> set[int]:
    return LineageGraph(recording_id).find_connected_ids(segment_ids)
