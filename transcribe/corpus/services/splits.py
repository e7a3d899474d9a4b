"""Assignment of dataset splits, which happens once, when a recording is imported."""

from collections.abc import Sequence
from itertools import pairwise

from timedtext.records import Segment
from transcribe.corpus.models.recording import Recording, Stretch
from transcribe.corpus.splits import SPLIT_CYCLE, compute_stretch_boundaries


def assign_splits(recording: Recording, segments: Sequence[Segment]) -> None:
    """Create the stretches of `recording`, unless it already has some."""
    if recording.stretches.exists():
        return
    # Derived from the checksum, so the same audio and transcript get the same splits on any site.
    cycle_offset = int(recording.checksum, 16)
    times = [0.0, *compute_stretch_boundaries(segments, recording.duration), recording.duration]
    Stretch.objects.bulk_create(
        Stretch(
            recording=recording, start=start, end=end, split=SPLIT_CYCLE[index % len(SPLIT_CYCLE)]
        )
        for index, (start, end) in enumerate(pairwise(times), cycle_offset)
    )
