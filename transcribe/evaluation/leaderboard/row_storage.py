"""Stores a leaderboard's rows in the database, where the web process finds a job's result."""

from collections.abc import Sequence
from typing import Any

from scoring.analysis.statistics import Comparison, Interval
from scoring.counts import Counts
from transcribe.evaluation.leaderboard.scorer import ConditionMetrics, LeaderboardRow
from transcribe.evaluation.models import Ranking, Version


def save_rows(
    version: Version, profile_key: str, digest: str, rows: Sequence[LeaderboardRow]
) -> None:
    """Replace the ranking of `version` under `profile_key`. Named tuples become JSON arrays."""
    Ranking.objects.update_or_create(
        version=version, profile_key=profile_key, defaults={"digest": digest, "rows": list(rows)}
    )


def load_rows(version: Version, profile_key: str, digest: str) -> list[LeaderboardRow] | None:
    """Return the stored rows, or None unless they were computed from the inputs of `digest`."""
    ranking = version.rankings.filter(profile_key=profile_key, digest=digest).first()
    return list(map(_parse_row, ranking.rows)) if ranking else None


def _parse_row(values: list[Any]) -> LeaderboardRow:
    submission_id, system, strict, language_aware, comparison, *remainder = values
    if comparison:
        difference, interval, p_value = comparison
        comparison = Comparison(difference, Interval(*interval), p_value)
    metrics = _parse_metrics(*strict), _parse_metrics(*language_aware)
    return LeaderboardRow(submission_id, system, *metrics, comparison, *remainder)


def _parse_metrics(
    words: list[int], characters: list[int], interval: list[Any] | None
) -> ConditionMetrics:
    return ConditionMetrics(
        Counts(*words), Counts(*characters), Interval(*interval) if interval else None
    )
