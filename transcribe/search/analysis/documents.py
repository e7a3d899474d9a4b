"""The unit of storage in an index: one document per segment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

# `Segment.place` is in centiseconds, so this covers 46 hours.
PLACE_BITS = 24
ENTRY_BITS = 11
# Per document.
MAX_ENTRY_COUNT = 1 << ENTRY_BITS
NO_SPEAKER = 0


class SegmentKey(NamedTuple):
    """Identifies a segment in an index. Keys sort in corpus order."""

    recording_id: int
    # The value of `Segment.place`, which orders the segments of a recording.
    place: int

    @property
    def packed(self) -> int:
        return self.recording_id << PLACE_BITS | self.place

    @classmethod
    def from_packed(cls, packed_key: int) -> SegmentKey:
        return cls(*divmod(packed_key, 1 << PLACE_BITS))


@dataclass(frozen=True)
class IndexDocument:
    segment_key: SegmentKey
    speaker_id: int
    # The space-separated keys of each position where a hit can start, in UTF-8. Empty for a removed
    # segment.
    entries: Sequence[bytes]
