"""Scores and ranks submissions, without the shared cache."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from scoring.analysis.statistics import Comparison, Interval
from scoring.counts import Counts
from scoring.pairing import AlignmentUnit, Pairing
from scoring.profiles import Profile, get_strict_profile
from scoring.report import Score, evaluate
from scoring.scorer import LineResult, score_units
from scoring.types import SourceLine
from transcribe.evaluation.models import Clip, Submission, Version
from transcribe.jobs.progress import ProgressCallback


class ConditionScores(NamedTuple):
    strict: Score
    language_aware: Score


class ConditionMetrics(NamedTuple):
    words: Counts
    characters: Counts
    interval: Interval | None


class LeaderboardRow(NamedTuple):
    submission_id: int
    system: str
    strict: ConditionMetrics
    language_aware: ConditionMetrics
    # The paired test against the best system, under the language-aware condition.
    comparison: Comparison | None
    # The number of clips without a hypothesis.
    missing_count: int
    suggests_leakage: bool

    @property
    def conditions(self) -> tuple[ConditionMetrics, ConditionMetrics]:
        return self.strict, self.language_aware


class ScoredLine(NamedTuple):
    clip: Clip
    result: LineResult
    # The text as submitted, or None if the clip has no hypothesis.
    hypothesis: str | None


class SubmissionScorer:
    """Scores submissions against one version, and retains its clips and every line's alignment."""

    def __init__(self, version: Version, profile: Profile) -> None:
        self._version = version
        self._profile = profile
        self._scores_by_submission_id: dict[int, ConditionScores] = {}

    @cached_property
    def clips(self) -> Sequence[Clip]:
        return list(self._version.clips)

    def score_submission(self, submission: Submission) -> ConditionScores:
        if submission.pk not in self._scores_by_submission_id:
            pairing = _build_pairing(self.clips, submission.hypotheses)
            profiles = get_strict_profile(self._profile), self._profile
            scores = evaluate(submission.system, pairing, profiles)
            self._scores_by_submission_id[submission.pk] = ConditionScores(*scores)
        return self._scores_by_submission_id[submission.pk]

    def rank_submissions(
        self, submissions: Sequence[Submission], on_progress: ProgressCallback
    ) -> list[LeaderboardRow]:
        """Return a row for each submission, in ascending order of language-aware WER."""
        for index, submission in enumerate(submissions):
            on_progress(index / len(submissions))
            self.score_submission(submission)
        ranking = sorted(
            submissions,
            key=lambda submission: self.score_submission(submission).language_aware.words.rate,
        )
        rows = []
        for rank, submission in enumerate(ranking):
            strict, language_aware = self.score_submission(submission)
            best_score = self.score_submission(ranking[0]).language_aware
            row = LeaderboardRow(
                submission_id=submission.pk,
                system=submission.system,
                strict=_get_metrics(strict),
                language_aware=_get_metrics(language_aware),
                comparison=language_aware.compare_with(best_score) if rank else None,
                missing_count=len(language_aware.pairing.missing),
                suggests_leakage=language_aware.suggests_leakage,
            )
            rows.append(row)
        return rows


def score_clips(
    clips: Sequence[Clip], hypotheses: Mapping[str, str], profile: Profile
) -> list[ScoredLine]:
    results = score_units(_build_pairing(clips, hypotheses).units, [profile])[profile]
    return [
        ScoredLine(clip, result, hypotheses.get(clip.key))
        for clip, result in zip(clips, results, strict=True)
    ]


def _get_metrics(score: Score) -> ConditionMetrics:
    return ConditionMetrics(score.words, score.characters, score.interval)


def _build_pairing(clips: Sequence[Clip], hypotheses: Mapping[str, str]) -> Pairing:
    """Pair each clip with its hypothesis, which is empty if it is missing."""
    clip_keys = {clip.key for clip in clips}
    return Pairing(
        [
            AlignmentUnit([clip.to_line()], [SourceLine(clip.key, hypotheses.get(clip.key, ""))])
            for clip in clips
        ],
        missing=[clip.key for clip in clips if clip.key not in hypotheses],
        extra=[key for key in hypotheses if key not in clip_keys],
    )
