"""Scores a diarization against reference turns: by the speakers of words, and by DER."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from benchmarks.harness.measurement import Measurement
from benchmarks.harness.proportions import measure_proportion
from recognizer.diarization.assignment import SpeakerTimeline
from timedtext import records

RESAMPLE_COUNT = 2000
# The total width of the usual collar of 0.25 s on each side of a boundary.
COLLAR_SECONDS = 0.5
TURN_TOLERANCE_SECONDS = 0.5


@dataclass
class DiarizationScores:
    """Each list has one item per recording. A pair is a numerator and a denominator."""

    words: list[tuple[float, float]] = field(default_factory=list)
    errors: list[tuple[float, float]] = field(default_factory=list)
    collar_errors: list[tuple[float, float]] = field(default_factory=list)
    confusions: list[tuple[float, float]] = field(default_factory=list)
    has_correct_count: list[bool] = field(default_factory=list)

    def add_recording(
        self,
        reference: Sequence[records.Segment],
        turns: Sequence[records.Segment],
        duration: float,
        draft: Sequence[records.Segment] = (),
    ) -> None:
        """Score `turns`, and the speakers that they give to the words of `draft`."""
        expected, actual = _build_annotation(reference), _build_annotation(turns)
        uem = Timeline([Segment(0, duration)])
        for pairs, collar in ((self.errors, 0), (self.collar_errors, COLLAR_SECONDS)):
            details = DiarizationErrorRate(collar)(expected, actual, uem=uem, detailed=True)
            error_seconds = details["diarization error rate"] * details["total"]
            pairs.append((error_seconds, details["total"]))
        self.confusions.append((details["confusion"], details["total"]))
        self.has_correct_count.append(len(expected.labels()) == len(actual.labels()))

        mapping = DiarizationErrorRate().optimal_mapping(expected, actual, uem)
        timeline, outcomes = SpeakerTimeline(turns), Counter[bool]()
        for part in (part for segment in draft for part in timeline.split_segment(segment)):
            for word in part.words:
                if speaker := _find_reference_speaker(word, reference):
                    outcomes[mapping.get(part.speaker) == speaker] += 1
        self.words.append((outcomes[True], outcomes.total()))

    def iter_measurements(self, name: str, target: float | None = None) -> Iterator[Measurement]:
        if any(total for _, total in self.words):
            yield measure_percentage(f"{name}: words with the right speaker", self.words, target)
        yield measure_proportion(f"{name}: right number of speakers", self.has_correct_count)
        yield measure_percentage(f"{name}: DER", self.errors)
        yield measure_percentage(f"{name}: DER, 0.25 s collar", self.collar_errors)
        yield measure_percentage(f"{name}: confusion, 0.25 s collar", self.confusions)


def measure_percentage(
    name: str,
    pairs: Sequence[tuple[float, float]],
    target: float | None = None,
    lower_is_better: bool = False,
) -> Measurement:
    """Return the ratio of the sums of `pairs`, with a 95% interval that resamples them."""
    values = np.array(pairs)
    numerator, denominator = values.sum(axis=0)
    note = f"{numerator:.0f}/{denominator:.0f}"
    if len(pairs) > 1:
        sums = np.random.default_rng(0).choice(values, (RESAMPLE_COUNT, len(pairs))).sum(axis=1)
        low, high = np.percentile(100 * sums[:, 0] / sums[:, 1], [2.5, 97.5])
        note += f" [{low:.1f}, {high:.1f}]"
    percentage = round(100 * numerator / denominator, 1)
    return Measurement(f"{name} (%)", percentage, target, lower_is_better, note)


def _find_reference_speaker(word: records.Word, reference: Sequence[records.Segment]) -> str:
    """Return the only speaker with that wordform in a nearby turn, or else with a turn there.

    Return "" if the reference does not determine one.
    """
    midpoint = (word.start + word.end) / 2
    matching_speakers = {
        turn.speaker
        for turn in reference
        if turn.start - TURN_TOLERANCE_SECONDS < midpoint < turn.end + TURN_TOLERANCE_SECONDS
        and any(other.wordform == word.wordform for other in turn.words)
    }
    active_speakers = {turn.speaker for turn in reference if turn.start <= midpoint <= turn.end}
    for speakers in (matching_speakers, active_speakers):
        if len(speakers) == 1:
            return speakers.pop()
    return ""


def _build_annotation(turns: Sequence[records.Segment]) -> Annotation:
    annotation = Annotation()
    for index, turn in enumerate(turns):
        annotation[Segment(turn.start, turn.end), index] = turn.speaker
    return annotation.support()
