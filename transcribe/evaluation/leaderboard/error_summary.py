"""A system's errors over a whole test set, without per-line alignments, so that it caches small."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scoring.analysis.breakdowns import count_confusions, list_breakdown_columns
from scoring.analysis.statistics import Interval
from scoring.counts import AlignmentColumn, Counts
from scoring.report import MAX_CONFUSION_COUNT, STRICT, Score


class ConditionSummary(NamedTuple):
    name: str
    profile_label: str
    words: Counts
    characters: Counts
    interval: Interval | None
    mean_utterance_wer: float | None
    counts_by_digits: dict[str, Counts]
    empty_reference_count: int
    suggests_leakage: bool
    # The most frequent confusions under this condition, each with its count under both.
    confusions: list[tuple[AlignmentColumn, list[int]]]
    clip_ids_with_errors: list[int]


class ErrorSummary(NamedTuple):
    # The strict condition, then the language-aware one.
    conditions: list[ConditionSummary]
    clip_ids: Sequence[int]
    breakdown_columns: list[str]
    # The number of clips without a hypothesis.
    missing_count: int
    # The ids of hypotheses that match no clip.
    extra_ids: Sequence[str]

    def get_condition(self, name: str) -> ConditionSummary:
        """Return the strict condition if `name` is STRICT, and otherwise the language-aware one."""
        strict, language_aware = self.conditions
        return strict if name == STRICT else language_aware

    def get_clip_ids(self, condition_name: str, include_correct: bool) -> Sequence[int]:
        if include_correct:
            return self.clip_ids
        return self.get_condition(condition_name).clip_ids_with_errors


def build_error_summary(scores: Sequence[Score], clip_ids: Sequence[int]) -> ErrorSummary:
    """Summarize a score for each condition. `clip_ids` are in the order of their results."""
    all_confusions = [count_confusions(score.results) for score in scores]

    def summarize_condition(score: Score, confusions: Counter[AlignmentColumn]) -> ConditionSummary:
        return ConditionSummary(
            name=score.condition,
            profile_label=score.profile.label,
            words=score.words,
            characters=score.characters,
            interval=score.interval,
            mean_utterance_wer=score.mean_utterance_wer,
            counts_by_digits=score.by_digits,
            empty_reference_count=score.empty_references,
            suggests_leakage=score.suggests_leakage,
            confusions=[
                (column, [counts[column] for counts in all_confusions])
                for column, _count in confusions.most_common(MAX_CONFUSION_COUNT)
            ],
            clip_ids_with_errors=[
                clip_id
                for clip_id, result in zip(clip_ids, score.results, strict=True)
                if result.words.errors
            ],
        )

    pairing = scores[0].pairing
    return ErrorSummary(
        conditions=list(map(summarize_condition, scores, all_confusions, strict=True)),
        clip_ids=clip_ids,
        breakdown_columns=list_breakdown_columns([result.line for result in scores[0].results]),
        missing_count=len(pairing.missing),
        extra_ids=pairing.extra,
    )
