"""The result of a passage whose text has no path through its audio."""

from dataclasses import replace

from aligner.alignment.time_adjustment import interpolate_word_times
from aligner.types import Passage, Problem, ProblemKind, Verdict, VerificationResult
from timedtext.records import Check

NO_PATH_SCORE = 1000.0


def build_no_path_result(passage: Passage, problem_kind: ProblemKind) -> VerificationResult:
    """Reject the whole passage. Its words get interpolated times and a confidence of 0."""
    words = [token.word for token in passage.tokens]
    return VerificationResult(
        verdict=Verdict.REJECTED,
        score=NO_PATH_SCORE,
        problem=Problem(problem_kind, 0, passage.start, passage.end),
        words=tuple(
            replace(word, confidence=0.0, check=Check.FLAGGED)
            for word in interpolate_word_times(words, passage.start, passage.end)
        ),
        pronunciations=(None,) * len(words),
        before=tuple(token.word for token in passage.before),
        after=tuple(token.word for token in passage.after),
    )
