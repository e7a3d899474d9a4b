"""Error detection: thresholds the classifier's logits to locate errors and decide on rejection.

`aligner.verification.features` defines "interleaved".
"""

from dataclasses import dataclass

import numpy as np

from aligner.alignment.forced import ForcedAlignment
from aligner.array_types import BoolArray, Float32Array
from aligner.checkpoint import Thresholds
from aligner.frames import round_to_frame
from aligner.types import Passage, ProblemKind
from aligner.verification.classifier import compute_acoustic_logits, compute_error_logits
from aligner.verification.confidence import compute_confidences
from aligner.verification.features import VerificationFeatures

# A wildcard matches any audio, so neither it nor its adjacent gaps can be errors.
WILDCARD_LOGIT = -20.0
# Speech in gaps may be a filler or another speaker. It causes rejection only if it has more phones
# than this, and more than the words have.
MAX_GAP_PHONE_COUNT = 15
# Above the baseline entropy, the reject threshold rises linearly, up to a limit.
BASELINE_ENTROPY_NATS = 0.8
REJECT_MARGIN_PER_NAT = 3.0
MAX_REJECT_MARGIN = 1.5
# The logits of errors are lower without the transducer.
ACOUSTIC_REJECT_MARGIN = -0.6
# Above this entropy, the type of an error cannot be determined.
UNCLEAR_ENTROPY_NATS = 1.4
# The classifier's logits saturate, so reject on log-likelihood deficit alone above this value.
MAX_DEFICIT_NATS = 40.0
# A wrong word displaces its neighbors, so a word whose logit is this far below an adjacent word's
# is suppressed. The same applies to gaps.
SUPPRESSION_MARGIN = 2.0
# A word is extra, not substituted, if deleting it gains almost as much as substituting it.
EXTRA_WORD_MARGIN_NATS = 2.0


@dataclass(frozen=True, slots=True)
class ErrorCandidate:
    kind: ProblemKind
    # A word index, or a gap index for MISSING.
    index: int
    # Relative to the alignment's frame offset.
    start_frame: int
    end_frame: int


@dataclass(frozen=True, slots=True)
class ErrorDetection:
    # The highest error logit.
    score: float
    # Those above the flag threshold, highest logit first.
    candidates: list[ErrorCandidate]
    should_reject: bool
    is_audio_unclear: bool
    # For each word, the probability that it is correct.
    confidences: list[float]
    # The fraction of the words' decoded phones that wildcards cover.
    wildcard_fraction: float


def detect_errors(
    alignment: ForcedAlignment,
    features: VerificationFeatures,
    passage: Passage,
    thresholds: Thresholds,
) -> ErrorDetection:
    error_logits = compute_error_logits(features)
    is_wildcard = np.array([not token.pronunciation for token in alignment.words], np.bool_)
    for logits in (error_logits.gaps[:-1], error_logits.words, error_logits.gaps[1:]):
        logits[is_wildcard] = WILDCARD_LOGIT
    error_logits.words[[passage.is_filler(token.word) for token in passage.tokens]] = WILDCARD_LOGIT
    logits = error_logits.interleave_logits()
    peak_indices = _find_peaks(logits, thresholds.flag)
    candidates = [_build_candidate(features, index) for index in peak_indices]

    word_phone_counts = features.decoded_phone_counts[1::2]
    word_phone_count = float(word_phone_counts.sum())
    gap_phone_count = float(features.decoded_phone_counts[::2].sum())
    can_reject_gaps = gap_phone_count > max(MAX_GAP_PHONE_COUNT, word_phone_count)
    is_rejectable = _apply_reject_threshold(logits, features, thresholds)
    should_reject = any(
        is_rejectable[index]
        and (can_reject_gaps or candidate.kind is not ProblemKind.MISSING)
        and not _is_in_overlap(candidate, alignment.frame_offset, passage)
        for index, candidate in zip(peak_indices, candidates, strict=True)
    )
    words = [token.word for token in passage.tokens]
    return ErrorDetection(
        score=float(logits.max()),
        candidates=candidates,
        should_reject=should_reject,
        is_audio_unclear=features.entropy > UNCLEAR_ENTROPY_NATS,
        confidences=compute_confidences(words, error_logits.words, features),
        wildcard_fraction=float(word_phone_counts[is_wildcard].sum() / max(word_phone_count, 1)),
    )


def _find_peaks(logits: Float32Array, threshold: float) -> list[int]:
    """Return the indices of the local maxima of interleaved logits above `threshold`, best first.

    One error raises the logits of a word and of its adjacent gaps. The highest represents it.
    """
    padded = np.pad(logits, 2, constant_values=WILDCARD_LOGIT)
    neighbor_logits = [
        padded[1:-3],
        padded[3:-1],
        padded[:-4] - SUPPRESSION_MARGIN,
        padded[4:] - SUPPRESSION_MARGIN,
    ]
    is_peak = (logits > threshold) & (logits >= np.max(neighbor_logits, axis=0))
    return sorted(is_peak.nonzero()[0].tolist(), key=lambda index: -logits[index])


def _apply_reject_threshold(
    logits: Float32Array, features: VerificationFeatures, thresholds: Thresholds
) -> BoolArray:
    """Return whether each of the interleaved `logits` is high enough to reject the passage."""
    excess_entropy = features.entropy - BASELINE_ENTROPY_NATS
    margin = np.clip(REJECT_MARGIN_PER_NAT * excess_entropy, 0, MAX_REJECT_MARGIN)
    if features.transducer is None:
        margin += ACOUSTIC_REJECT_MARGIN
    is_rejectable: BoolArray = logits > thresholds.reject + margin
    # The transducer prefers common words, so it cannot reject what the heads alone would accept.
    is_rejectable &= compute_acoustic_logits(features).interleave_logits() > thresholds.flag
    deficits = np.minimum(
        features.get_word_feature("substitution_gain"), features.get_word_feature("ctc_cost")
    )
    is_rejectable[1::2] |= deficits > MAX_DEFICIT_NATS
    return is_rejectable


def _build_candidate(features: VerificationFeatures, interleaved_index: int) -> ErrorCandidate:
    index, is_word = divmod(interleaved_index, 2)
    kind = ProblemKind.MISSING
    if is_word:
        deletion_gain = features.get_word_feature("deletion_gain")[index]
        substitution_gain = features.get_word_feature("substitution_gain")[index]
        is_extra = deletion_gain > substitution_gain - EXTRA_WORD_MARGIN_NATS
        kind = ProblemKind.EXTRA if is_extra else ProblemKind.MISMATCH
    start_frame, end_frame = features.boundaries[interleaved_index : interleaved_index + 2]
    return ErrorCandidate(kind, index, start_frame, end_frame)


def _is_in_overlap(candidate: ErrorCandidate, frame_offset: int, passage: Passage) -> bool:
    start_frame, end_frame = (
        frame_offset + candidate.start_frame,
        frame_offset + candidate.end_frame,
    )
    return any(
        round_to_frame(start) <= end_frame and start_frame <= round_to_frame(end)
        for start, end in passage.overlaps
    )
