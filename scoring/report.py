"""A system's metrics under the strict and the language-aware condition."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scoring.alignment.align import DEFAULT_CONVENTIONS, Conventions
from scoring.analysis.breakdowns import (
    VocabularyPredicate,
    compute_breakdown,
    count_confusions,
    has_digits,
)
from scoring.analysis.statistics import (
    Comparison,
    Interval,
    choose_unit,
    compare_systems,
    compute_confidence_interval,
)
from scoring.counts import Counts, sum_counts
from scoring.garbage_collection import disable_garbage_collection
from scoring.pairing import Pairing
from scoring.profiles import Profile
from scoring.scorer import LineResult, Rewrite, score_units

CONDITIONS = STRICT, LANGUAGE_AWARE = "strict", "language-aware"
MIN_TEST_SET_SECONDS = 2 * 3600
LEAKAGE_WER_THRESHOLD = 0.04
MAX_CONFUSION_COUNT = 10


@dataclass(frozen=True)
class Score:
    """One system's results under one condition."""

    system: str
    condition: str
    profile: Profile
    pairing: Pairing
    results: Sequence[LineResult]
    # The bootstrap's resampling unit.
    unit: str

    @cached_property
    def words(self) -> Counts:
        return sum_counts(result.words for result in self.results)

    @cached_property
    def characters(self) -> Counts:
        return sum_counts(result.characters for result in self.results)

    @cached_property
    def empty_references(self) -> int:
        return sum(not result.words.length for result in self.results)

    @cached_property
    def mean_utterance_wer(self) -> float | None:
        rates = [result.words.rate for result in self.results if result.words.length]
        return sum(rates) / len(rates) if rates else None

    @cached_property
    def interval(self) -> Interval | None:
        return compute_confidence_interval(self.results, self.unit)

    @cached_property
    def by_digits(self) -> dict[str, Counts]:
        """Word counts of the utterances with and without digits. Empty if none has a digit."""
        digit_counts = [result.words for result in self.results if has_digits(result)]
        if not digit_counts:
            return {}
        with_digits = sum_counts(digit_counts)
        differences = (total - part for total, part in zip(self.words, with_digits, strict=True))
        return {"with_digits": with_digits, "without_digits": Counts(*differences)}

    @cached_property
    def seconds(self) -> float | None:
        durations = [result.line.duration for result in self.results]
        return None if None in durations else sum(filter(None, durations))

    @property
    def suggests_leakage(self) -> bool:
        return self.words.length > 0 and self.words.rate < LEAKAGE_WER_THRESHOLD

    def compare_with(self, baseline: Score) -> Comparison | None:
        return compare_systems(baseline.results, self.results, self.unit)

    @disable_garbage_collection()
    def to_json(
        self, by: Sequence[str] = (), is_in_vocabulary: VocabularyPredicate | None = None
    ) -> dict[str, Any]:
        """Return the object that `doslova score --json` prints, with a breakdown for each `by`."""
        breakdowns = {
            column: compute_breakdown(self.results, column, is_in_vocabulary) for column in by
        }
        confusions = count_confusions(self.results).most_common(MAX_CONFUSION_COUNT)
        return {
            "system": self.system,
            "condition": self.condition,
            "profile": self.profile.label,
            **_serialize_word_counts(self.words),
            "cer": self.characters.rate,
            "characters": self.characters._asdict(),
            "utterances": len(self.results),
            "mean_utterance_wer": self.mean_utterance_wer,
            "interval": self.interval and self.interval._asdict(),
            "seconds": self.seconds,
            "suggests_leakage": self.suggests_leakage,
            "empty_references": self.empty_references,
            "missing": self.pairing.missing,
            "unscored": self.pairing.unscored,
            "extra": self.pairing.extra,
            "ignored": self.pairing.ignored,
            "digits": _serialize_breakdown(self.by_digits),
            "by": {column: _serialize_breakdown(groups) for column, groups in breakdowns.items()},
            "confusions": [
                {"reference": column.reference, "hypothesis": column.hypothesis, "times": count}
                for column, count in confusions
            ],
        }


def _serialize_word_counts(counts: Counts) -> dict[str, float]:
    keys = ("words", "substitutions", "deletions", "insertions", "wer")
    return dict(zip(keys, (*counts, counts.rate), strict=True))


def _serialize_breakdown(groups: dict[str, Counts]) -> dict[str, dict[str, float]]:
    return {name: _serialize_word_counts(counts) for name, counts in groups.items()}


def evaluate(
    system: str,
    pairing: Pairing,
    profiles: tuple[Profile, Profile],
    conventions: Conventions = DEFAULT_CONVENTIONS,
    rewrites: tuple[Rewrite, Rewrite] = (None, None),
    unit: str = "",
) -> tuple[Score, Score]:
    """Return the strict and the language-aware score. `profiles` has the same order."""
    results = score_units(pairing.units, profiles, conventions, rewrites)
    unit = choose_unit(results[profiles[0]], unit)
    strict, aware = (
        Score(system, condition, profile, pairing, results[profile], unit)
        for condition, profile in zip(CONDITIONS, profiles, strict=True)
    )
    return strict, aware
