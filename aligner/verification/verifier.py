"""Verifies a passage against the audio, and returns a verdict with word and phone times."""

from dataclasses import replace
from typing import NamedTuple

from aligner.acoustic.emissions import EmissionSource, decode_greedy
from aligner.alignment.forced import ForcedAlignment, force_align
from aligner.alignment.time_adjustment import Words, restore_original_phones
from aligner.alignment.word_times import assign_word_times
from aligner.checkpoint import AlignerModel
from aligner.exceptions import PassageTooLongError
from aligner.frames import FRAMES_PER_SECOND, round_to_frame
from aligner.types import (
    MAX_PASSAGE_SECONDS,
    MAX_PASSAGE_TOKEN_COUNT,
    Passage,
    Problem,
    ProblemKind,
    Verdict,
    VerificationResult,
)
from aligner.verification.detection import ErrorCandidate, ErrorDetection, detect_errors
from aligner.verification.features import VerificationFeatures, extract_verification_features
from aligner.verification.no_path import build_no_path_result
from aligner.verification.silence import find_silent_words
from lexicon.ipa import Phones
from timedtext.records import Check

# Enough audio to contain the adjacent neighbors, and to estimate the emissions' entropy.
CONTEXT_SECONDS = 2.5
# Of the tokens, or of their decoded phones.
MAX_WILDCARD_FRACTION = 0.5


class PassageAnalysis(NamedTuple):
    """The part of verification that does not depend on the thresholds."""

    alignment: ForcedAlignment
    features: VerificationFeatures
    words: Words
    before: Words
    after: Words
    # The indices of the words that lie over silence.
    silent_indices: list[int]


def verify_passage(
    source: EmissionSource, passage: Passage, exact: bool | None = None
) -> VerificationResult:
    """Align `passage` and decide whether its text matches the audio.

    With `exact`, the words must stay within the span. It defaults to true if the passage has no
    neighbors.
    """
    return build_verification_result(analyze_passage(source, passage, exact), passage, source.model)


def get_context_window(passage: Passage) -> tuple[float, float]:
    """Return the start and end, in seconds, of the emissions that verification reads."""
    start, end = passage.extended_span
    return max(start - CONTEXT_SECONDS, 0), end + CONTEXT_SECONDS


def analyze_passage(
    source: EmissionSource, passage: Passage, exact: bool | None = None
) -> PassageAnalysis | None:
    """Return None if the passage has no alignment. See `verify_passage` for `exact`."""
    if passage.is_too_long:
        raise PassageTooLongError(
            "At most %(minutes)s minutes and %(word_count)s words are checked at once.",
            minutes=MAX_PASSAGE_SECONDS // 60,
            word_count=MAX_PASSAGE_TOKEN_COUNT,
        )
    if exact is None:
        exact = not (passage.before or passage.after)
    inventory = source.model.inventory
    start_frame, end_frame = map(round_to_frame, get_context_window(passage))
    ctc_log_probs, timing_log_likelihoods = source.get_emissions(start_frame, end_frame)
    alignment = force_align(inventory, ctc_log_probs, start_frame, passage, exact)
    if alignment is None:
        return None
    words, before, after = assign_word_times(
        inventory, timing_log_likelihoods, alignment, passage, exact
    )
    features = extract_verification_features(
        alignment, passage, words, timing_log_likelihoods, inventory
    )
    if output := source.get_transducer_output(start_frame, end_frame):
        # Imports ONNX Runtime.
        from aligner.verification.transducer_features import extract_transducer_features

        transducer_features = extract_transducer_features(
            source.model.transducer, output, alignment, passage, (words, before, after)
        )
        features = replace(features, transducer=transducer_features)
    levels = source.get_levels(start_frame, end_frame)
    silent_indices = (
        [] if levels is None else find_silent_words(words, levels, ctc_log_probs, start_frame)
    )
    return PassageAnalysis(alignment, features, words, before, after, silent_indices)


def build_verification_result(
    analysis: PassageAnalysis | None, passage: Passage, model: AlignerModel
) -> VerificationResult:
    """Apply the model's thresholds to the result of `analyze_passage`."""
    if analysis is None:
        return build_no_path_result(passage, ProblemKind.NO_ROOM)
    alignment = analysis.alignment
    detection = detect_errors(alignment, analysis.features, passage, model.thresholds)
    verdict, problem = _decide_verdict(detection, alignment, passage, model.inventory)
    checks = _assign_checks(detection, problem, len(analysis.words))
    confidences = list(detection.confidences)
    for index in analysis.silent_indices:
        checks[index], confidences[index] = Check.FLAGGED, 0.0
        if verdict is Verdict.ACCEPTED:
            word = analysis.words[index]
            verdict = Verdict.FLAGGED
            problem = Problem(ProblemKind.EXTRA, index, word.start, word.end)
    words = tuple(
        replace(word, confidence=confidence, check=check)
        for word, confidence, check in zip(analysis.words, confidences, checks, strict=True)
    )
    pronunciations = tuple(token.pronunciation for token in alignment.words)
    words = tuple(map(restore_original_phones, words, pronunciations, strict=True))
    return VerificationResult(
        verdict, detection.score, problem, words, pronunciations, analysis.before, analysis.after
    )


def _decide_verdict(
    detection: ErrorDetection,
    alignment: ForcedAlignment,
    passage: Passage,
    inventory: tuple[str, ...],
) -> tuple[Verdict, Problem | None]:
    if not detection.candidates:
        problem = _find_wildcard_problem(detection, passage)
        return Verdict.FLAGGED if problem else Verdict.ACCEPTED, problem
    candidate = detection.candidates[0]
    kind, index = candidate.kind, candidate.index
    if detection.is_audio_unclear and not detection.should_reject:
        kind, index = ProblemKind.UNCLEAR, min(index, max(len(passage.tokens) - 1, 0))
    start = (alignment.frame_offset + candidate.start_frame) / FRAMES_PER_SECOND
    end = (alignment.frame_offset + candidate.end_frame) / FRAMES_PER_SECOND
    problem = Problem(kind, index, start, end, _decode_phones(alignment, candidate, inventory))
    return Verdict.REJECTED if detection.should_reject else Verdict.FLAGGED, problem


def _find_wildcard_problem(detection: ErrorDetection, passage: Passage) -> Problem | None:
    indices = [index for index, token in enumerate(passage.tokens) if not token.pronunciations]
    if (
        len(indices) > MAX_WILDCARD_FRACTION * len(passage.tokens)
        or detection.wildcard_fraction > MAX_WILDCARD_FRACTION
    ):
        return Problem(ProblemKind.MOSTLY_WILDCARD, indices[0], passage.start, passage.end)
    return None


def _decode_phones(
    alignment: ForcedAlignment, candidate: ErrorCandidate, inventory: tuple[str, ...]
) -> Phones:
    frames = slice(candidate.start_frame, candidate.end_frame)
    _, columns = decode_greedy(-alignment.costs.matrix[frames, : len(inventory) + 1])
    return tuple(inventory[column - 1] for column in columns)


def _assign_checks(
    detection: ErrorDetection, problem: Problem | None, word_count: int
) -> list[Check]:
    """Flag each word that is an error candidate or adjacent to a missing word."""
    if problem and problem.kind is ProblemKind.MOSTLY_WILDCARD:
        return [Check.FLAGGED] * word_count
    flagged_indices = set()
    for candidate in detection.candidates:
        flagged_indices.add(candidate.index)
        if candidate.kind is ProblemKind.MISSING:
            flagged_indices.add(candidate.index - 1)
    return [
        Check.FLAGGED if index in flagged_indices else Check.ACCEPTED for index in range(word_count)
    ]
