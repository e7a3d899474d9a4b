"""Training examples: acoustic features with CTC targets and frame-level labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from aligner.acoustic.features import AcousticFeatures
from aligner.array_types import BoolArray, Int64Array
from aligner.frames import TIMING_FRAMES_PER_FRAME, TIMING_FRAMES_PER_SECOND, round_to_frame
from timedtext.records import Phone


@dataclass(frozen=True, slots=True)
class Supervision:
    """A span of a window, in seconds, that contains only `phones` and silence."""

    start: float
    end: float
    phones: Sequence[Phone]

    def transform_times(self, offset: float = 0, scale: float = 1) -> Supervision:
        """Return a copy in which each time t becomes t * scale + offset."""
        phones = [
            Phone(phone.symbol, phone.start * scale + offset, phone.end * scale + offset)
            for phone in self.phones
        ]
        return Supervision(self.start * scale + offset, self.end * scale + offset, phones)


@dataclass(frozen=True, slots=True)
class TrainingExample:
    features: AcousticFeatures
    # The emission column of each phone.
    ctc_targets: tuple[int, ...]
    # Shape (timing_frame_count,): the emission column, and whether a phone or pause starts.
    frame_labels: Int64Array
    onset_labels: BoolArray


def build_examples(
    features: AcousticFeatures, supervisions: Sequence[Supervision], inventory: tuple[str, ...]
) -> Iterator[TrainingExample]:
    """Yield an example for each supervision that overlaps the window's `features`."""
    for supervision in supervisions:
        start_frame = round_to_frame(supervision.start)
        end_frame = min(round_to_frame(supervision.end), features.frame_count)
        if start_frame < end_frame:
            labels = build_labels(supervision.phones, inventory, start_frame, end_frame)
            yield TrainingExample(features.slice_frames(start_frame, end_frame), *labels)


def build_labels(
    phones: Sequence[Phone], inventory: tuple[str, ...], start_frame: int, end_frame: int
) -> tuple[tuple[int, ...], Int64Array, BoolArray]:
    """Return the last three fields of a TrainingExample that spans these frames."""
    offset = start_frame * TIMING_FRAMES_PER_FRAME
    label_count = (end_frame - start_frame) * TIMING_FRAMES_PER_FRAME
    frame_labels = np.zeros(label_count, np.int64)
    onset_labels = np.zeros(label_count + 1, np.bool_)
    columns = tuple(inventory.index(phone.symbol) + 1 for phone in phones)
    for column, phone in zip(columns, phones, strict=True):
        start, end = (
            min(max(round(time * TIMING_FRAMES_PER_SECOND) - offset, 0), label_count)
            for time in (phone.start, phone.end)
        )
        frame_labels[start:end] = column
        onset_labels[[start, end]] = True
    return columns, frame_labels, onset_labels[:label_count]
