"""Emissions: the acoustic model's per-frame output.

In shapes, class_count is len(inventory) + 1. Column 0 is the CTC blank, or silence in the timing
head's output, and the inventory's phones follow in order.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from aligner.array_types import Float32Array, Int64Array
from aligner.checkpoint import AlignerModel
from aligner.frames import FRAMES_PER_SECOND, TIMING_FRAMES_PER_FRAME
from aligner.transducer.output import TransducerOutput
from audio.types import ProgressCallback

BLANK = 0


class Emissions(NamedTuple):
    # Shape (frame_count, class_count).
    ctc_log_probs: Float32Array
    # Shape (timing_frame_count, class_count + 1): log posteriors minus log priors. The extra last
    # column is the logit that a phone or pause starts in the timing frame.
    timing_log_likelihoods: Float32Array

    def slice_frames(self, start_frame: int, end_frame: int) -> Emissions:
        timing_frames = slice(
            start_frame * TIMING_FRAMES_PER_FRAME, end_frame * TIMING_FRAMES_PER_FRAME
        )
        return Emissions(
            self.ctc_log_probs[start_frame:end_frame], self.timing_log_likelihoods[timing_frames]
        )


class EmissionSource(Protocol):
    """Random access to one model's emissions for one piece of audio."""

    @property
    def model(self) -> AlignerModel: ...

    @property
    def frame_count(self) -> int: ...

    @property
    def duration(self) -> float:
        """The duration of the audio in seconds."""

    def get_levels(self, start_frame: int, end_frame: int) -> Float32Array | None:
        """Return each frame's RMS level in decibels of full scale, or None if it is not known."""

    def get_emissions(self, start_frame: int, end_frame: int) -> Emissions:
        """Return the emissions of [start_frame, end_frame), truncated at the end of the audio."""

    def get_transducer_output(self, start_frame: int, end_frame: int) -> TransducerOutput | None:
        """Return output that covers at least these frames, or None if the model has none."""


class RecordingEmissions(EmissionSource, Protocol):
    """An EmissionSource that computes its emissions from a whole recording, on demand."""

    def prefetch_emissions(self, start: float, end: float, progress: ProgressCallback) -> None:
        """Do any slow work that reading from `start` to `end`, in seconds, needs."""


@dataclass(frozen=True, slots=True)
class PrecomputedEmissions:
    """An EmissionSource that holds all its emissions in memory."""

    model: AlignerModel
    emissions: Emissions
    transducer_output: TransducerOutput | None = None
    levels: Float32Array | None = None

    @property
    def frame_count(self) -> int:
        return len(self.emissions.ctc_log_probs)

    @property
    def duration(self) -> float:
        return self.frame_count / FRAMES_PER_SECOND

    def get_levels(self, start_frame: int, end_frame: int) -> Float32Array | None:
        return None if self.levels is None else self.levels[start_frame:end_frame]

    def get_emissions(self, start_frame: int, end_frame: int) -> Emissions:
        return self.emissions.slice_frames(start_frame, end_frame)

    def get_transducer_output(self, start_frame: int, end_frame: int) -> TransducerOutput | None:
        return self.transducer_output


def decode_greedy(log_probs: Float32Array) -> tuple[Int64Array, Int64Array]:
    """Return the first frame and the column of each phone on the greedy CTC path.

    `log_probs` has shape (frame_count, class_count). Both results have shape (phone_count,).
    """
    columns = log_probs.argmax(axis=1)
    start_frames = ((np.diff(columns, prepend=BLANK) != 0) & (columns != BLANK)).nonzero()[0]
    return start_frames, columns[start_frames]
