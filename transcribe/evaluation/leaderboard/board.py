"""The leaderboard of one test set version under one profile, and the cache of its results."""

import hashlib
import pickle
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import cast

from django.core.cache import cache
from django.db.models import Count, Max, QuerySet, Sum
from django.http import Http404
from django.utils.translation import gettext as _

from scoring.analysis.breakdowns import (
    WORD_TYPE,
    VocabularyPredicate,
    compute_breakdown,
    load_vocabulary_predicate,
)
from scoring.analysis.mining import EquivalenceProposal, propose_equivalences
from scoring.counts import Counts
from scoring.exceptions import ScoringError
from scoring.profiles import Profile, get_strict_profile
from scoring.report import MIN_TEST_SET_SECONDS, STRICT
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Collection
from transcribe.dictionary.models import Entry
from transcribe.evaluation.leaderboard.error_summary import ErrorSummary, build_error_summary
from transcribe.evaluation.leaderboard.row_storage import load_rows, save_rows
from transcribe.evaluation.leaderboard.scorer import (
    LeaderboardRow,
    ScoredLine,
    SubmissionScorer,
    score_clips,
)
from transcribe.evaluation.leaderboard.statistics import (
    VersionStatistics,
    compute_version_statistics,
)
from transcribe.evaluation.models import Submission, TestSet, Version
from transcribe.evaluation.selectors.leakage import (
    require_untrained_clips,
)
from transcribe.evaluation.selectors.profiles import (
    exclude_declined_proposals,
    get_profile_choices,
    load_profile,
)
from transcribe.jobs.progress import ProgressCallback, ignore_progress

CACHE_TIMEOUT_SECONDS = 24 * 3600
# Cache entries and stored rankings outlive the code, so change this when a result's class or its
# computation changes. Results that older code wrote are then never read.
RESULT_FORMAT = "leaderboard-v2"
# Up to this number of clips times systems, a request computes the ranking itself.
MAX_INLINE_LINE_COUNT = 1_000


class Leaderboard:
    """Scoring ten hours of speech takes seconds, so results are stored in Django's cache.

    The scoring methods raise ServiceError if the version or the profile cannot be scored.
    """

    def __init__(self, version: Version, profile: Profile, profile_key: str) -> None:
        self.version = version
        self.test_set = version.test_set
        self.collection = version.test_set.collection
        self.profile = profile
        self.profile_key = profile_key
        self._scorer = SubmissionScorer(version, profile)

    @property
    def strict_profile(self) -> Profile:
        return get_strict_profile(self.profile)

    @cached_property
    def statistics(self) -> VersionStatistics:
        # The result depends on the models' training data and on the segments' speakers.
        model_versions = [
            list(versions.values_list("pk", "created"))
            for versions in (self.collection.aligners, self.collection.recognizers)
        ]
        speaker_changes = Change.objects.filter(kind__in=[Change.Kind.SPEAKER, Change.Kind.REVERT])
        return self._get_cached(
            ("statistics", model_versions, speaker_changes.aggregate(Max("pk"))),
            lambda: compute_version_statistics(self.collection, self._scorer.clips),
        )

    @property
    def is_too_short(self) -> bool:
        seconds = self.statistics.duration_seconds
        return seconds is not None and seconds < MIN_TEST_SET_SECONDS

    @property
    def changed_words_per_minute(self) -> float | None:
        return self._divide_by_audio_minutes(self.version.words_changed)

    @property
    def editing_seconds_per_minute(self) -> float | None:
        return self._divide_by_audio_minutes(self.version.editing_seconds)

    @property
    def is_ranking_slow(self) -> bool:
        """Whether `get_rows` would take seconds, which calls for a job."""
        return self._is_large and not self.statistics.trained_clip_key and not self._stored_rows

    @cached_property
    def ranking_digest(self) -> str:
        """Identifies the inputs of `get_rows`, in every process."""
        return self._compute_digest(("rows", self._submission_keys, self.profile.label))

    def get_rows(self, on_progress: ProgressCallback = ignore_progress) -> list[LeaderboardRow]:
        """Return a row for each submission, best first."""

        def load_or_compute_rows() -> list[LeaderboardRow]:
            return self._stored_rows or self._scorer.rank_submissions(
                list(self._get_submissions()), on_progress
            )

        digest = self.ranking_digest
        rows = self._get_cached_scores((digest,), load_or_compute_rows)
        if self._is_large and not self._stored_rows:
            save_rows(self.version, self.profile_key, digest, rows)
        return rows

    def get_error_summary(self, submission: Submission) -> ErrorSummary:
        def compute_summary() -> ErrorSummary:
            clip_ids = [clip.pk for clip in self._scorer.clips]
            return build_error_summary(self._scorer.score_submission(submission), clip_ids)

        key_parts = "errors", submission.pk, submission.created
        return self._get_cached_scores(key_parts, compute_summary)

    def get_breakdowns(self, submission: Submission, column: str) -> list[dict[str, Counts]]:
        """Return the word counts by the values of `column`: strict, then language-aware."""
        needs_vocabulary = column == WORD_TYPE

        def compute_breakdowns() -> list[dict[str, Counts]]:
            is_in_vocabulary = _load_vocabulary(self.collection) if needs_vocabulary else None
            return [
                compute_breakdown(score.results, column, is_in_vocabulary)
                for score in self._scorer.score_submission(submission)
            ]

        vocabulary_fingerprint = None
        if needs_vocabulary:
            entries = _get_imported_entries(self.collection)
            vocabulary_fingerprint = entries.aggregate(Count("pk"), Sum("pk"))
        key_parts = "breakdown", submission.pk, submission.created, column, vocabulary_fingerprint
        return self._get_cached_scores(key_parts, compute_breakdowns)

    def score_lines(
        self, submission: Submission, condition_name: str, clip_ids: Sequence[int]
    ) -> list[ScoredLine]:
        """Align one page of clips with their hypotheses. The result is not cached."""
        clips = list(self.version.clips.filter(pk__in=clip_ids))
        profile = self.strict_profile if condition_name == STRICT else self.profile
        return score_clips(clips, submission.hypotheses, profile)

    def get_proposals(self) -> list[EquivalenceProposal]:
        """Return the equivalences mined from all submissions, except the declined ones."""

        def mine_equivalences() -> list[EquivalenceProposal]:
            results = [
                result
                for submission in self._get_submissions()
                for result in self._scorer.score_submission(submission).language_aware.results
            ]
            return propose_equivalences(results, self.profile)

        key_parts = "proposals", self._submission_keys
        proposals = self._get_cached_scores(key_parts, mine_equivalences)
        return exclude_declined_proposals(self.collection, proposals)

    def release_scores(self) -> None:
        """Free the clips and alignments that scoring has loaded. Call it at the end of a request.

        Template contexts and DRF views are in reference cycles, so whatever they hold is left to
        the cyclic garbage collector, which would stall a later request.
        """
        self._scorer = SubmissionScorer(self.version, self.profile)

    def _get_submissions(self) -> QuerySet[Submission]:
        return self.test_set.submissions.order_by("pk")

    @property
    def _is_large(self) -> bool:
        return self.statistics.clip_count * len(self._submission_keys) > MAX_INLINE_LINE_COUNT

    @cached_property
    def _stored_rows(self) -> list[LeaderboardRow] | None:
        if not self._is_large:
            return None
        return load_rows(self.version, self.profile_key, self.ranking_digest)

    @cached_property
    def _submission_keys(self) -> Sequence[object]:
        return list(self._get_submissions().values_list("pk", "created"))

    @cached_property
    def _version_fingerprint(self) -> object:
        """Includes the clip ids, because a restriction removes clips from a version."""
        clip_ids = list(self.version.clips.order_by("pk").values_list("pk", flat=True))
        clip_digest = hashlib.sha256(pickle.dumps(clip_ids)).digest()
        return self.version.pk, self.version.created, clip_digest

    def _compute_digest(self, key_parts: tuple[object, ...]) -> str:
        """`key_parts` must name the result and all its inputs other than the version's clips."""
        key = RESULT_FORMAT, self._version_fingerprint, key_parts
        return hashlib.sha256(repr(key).encode()).hexdigest()

    def _get_cached[T](self, key_parts: tuple[object, ...], compute: Callable[[], T]) -> T:
        key = self._compute_digest(key_parts)
        return cast(T, cache.get_or_set(key, compute, CACHE_TIMEOUT_SECONDS))

    def _get_cached_scores[T](self, key_parts: tuple[object, ...], compute: Callable[[], T]) -> T:
        """Like `_get_cached`, for a result that also depends on the profile."""
        require_untrained_clips(self.statistics.trained_clip_key)
        try:
            return self._get_cached((*key_parts, pickle.dumps(self.profile)), compute)
        except ScoringError as error:
            raise ServiceError(error) from error

    def _divide_by_audio_minutes(self, total: float | None) -> float | None:
        seconds = self.statistics.duration_seconds
        return None if total is None or not seconds else total * 60 / seconds


def get_leaderboard_or_404(
    test_set: TestSet, version_number: int | str | None, profile_key: str | None
) -> Leaderboard:
    """The defaults are the latest version and the collection's default profile."""
    versions = {str(version.number): version for version in test_set.versions.all()}
    profile_keys = [key for key, _label in get_profile_choices(test_set.collection)]
    version = versions.get(str(version_number or next(iter(versions))))
    profile_key = profile_key or profile_keys[0]
    if version is None or profile_key not in profile_keys:
        raise Http404(_("There is no such version or profile."))
    return Leaderboard(version, load_profile(test_set.collection, profile_key), profile_key)


def _get_imported_entries(collection: Collection) -> QuerySet[Entry]:
    return collection.entries.filter(state=Entry.State.SHARED, source=Entry.Source.IMPORTED)


def _load_vocabulary(collection: Collection) -> VocabularyPredicate | None:
    """Return a membership test for the language's word list and the imported dictionary entries.

    Entries that edits created are not included. Return None if both sources are empty.
    """
    imported_wordforms = set(_get_imported_entries(collection).values_list("wordform", flat=True))
    is_in_word_list = load_vocabulary_predicate(collection.language)
    if not is_in_word_list:
        return imported_wordforms.__contains__ if imported_wordforms else None
    return lambda wordform: wordform in imported_wordforms or is_in_word_list(wordform)
