"""Measures a model's phone error rate and verdicts on speech that its heads never trained on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rapidfuzz.distance import Levenshtein

from aligner.acoustic.emissions import EmissionSource, decode_greedy
from aligner.acoustic.encoder import compute_features
from aligner.checkpoint import STRICTNESS_OFFSETS, AlignerModel
from aligner.frames import round_to_frame
from aligner.training.dataset import compute_window_emissions
from aligner.training.packing import TrainingSpan
from aligner.training.text_errors import TextErrorGenerator
from aligner.training.windows import iter_training_windows
from aligner.transducer.greedy import decode_window
from aligner.types import Passage, Verdict
from aligner.verification.verifier import (
    analyze_passage,
    build_verification_result,
    verify_passage,
)
from audio.types import ProgressCallback
from timedtext.spans import sum_durations

ValidationCase = tuple[EmissionSource, Passage]


@dataclass
class ValidationResult:
    """One model's accumulated results."""

    cases: list[ValidationCase] = field(default_factory=list)
    # The verification score of each case.
    scores: list[float] = field(default_factory=list)
    # The reference phones, and their edit distance from the greedy decoding.
    phone_count: int = 0
    error_count: int = 0

    @property
    def phone_error_rate(self) -> float:
        return self.error_count / max(self.phone_count, 1)

    def add_passage(self, source: EmissionSource, passage: Passage) -> None:
        result = verify_passage(source, passage)
        reference = [
            phone
            for pronunciation in result.pronunciations
            if pronunciation
            for phone in pronunciation.phones
        ]
        if not reference:
            return
        start_frame, end_frame = round_to_frame(passage.start), round_to_frame(passage.end) + 1
        _, columns = decode_greedy(source.get_emissions(start_frame, end_frame).ctc_log_probs)
        hypothesis = [source.model.inventory[column - 1] for column in columns]
        self.cases.append((source, passage))
        self.scores.append(result.score)
        self.phone_count += len(reference)
        self.error_count += Levenshtein.distance(reference, hypothesis)

    def measure_trade_off(self, model: AlignerModel) -> dict[str, dict[str, int]]:
        """Count verdicts at each strictness, on the passages and on copies with one wrong word.

        The keys are stored in the model's report.
        """
        if not self.cases:
            return {}
        generator = TextErrorGenerator(
            token for _, passage in self.cases for token in passage.tokens
        )
        incorrect_cases = [
            (source, replace(passage, tokens=error.tokens))
            for source, passage in self.cases
            for error in generator.generate_errors(passage.tokens)
            if error.kind in ("near", "drop")
        ]
        correct_counts = _count_verdicts(self.cases, model)
        incorrect_counts = _count_verdicts(incorrect_cases, model)
        return {
            strictness: {
                "right": correct_counts[strictness].total(),
                "right_rejected": correct_counts[strictness][Verdict.REJECTED],
                "right_flagged": correct_counts[strictness][Verdict.FLAGGED],
                "wrong": incorrect_counts[strictness].total(),
                "wrong_accepted": incorrect_counts[strictness][Verdict.ACCEPTED],
            }
            for strictness in STRICTNESS_OFFSETS
        }


def validate_models(
    models: Sequence[AlignerModel], spans: Sequence[TrainingSpan], progress: ProgressCallback
) -> list[ValidationResult]:
    """Return a result for each model. Models with the same encoder share its output."""
    results = [ValidationResult() for _ in models]
    encoder_names = {model.encoder for model in models}
    completed_seconds, total_seconds = 0.0, sum_durations(spans)
    for window in iter_training_windows(spans):
        progress(min(completed_seconds / total_seconds, 1))
        completed_seconds += sum_durations(window.spans)
        features = {name: compute_features(name, window.samples) for name in encoder_names}
        for model, result in zip(models, results, strict=True):
            source = compute_window_emissions(model, features[model.encoder], window.block)
            if model.transducer:
                output = decode_window(model.transducer, window.samples, 0)
                source = replace(source, transducer_output=output)
            for passage in window.passages:
                result.add_passage(source, passage)
    return results


def _count_verdicts(
    cases: Sequence[ValidationCase], model: AlignerModel
) -> dict[str, Counter[Verdict]]:
    """Return the number of cases with each verdict, by strictness."""
    analyses = [(analyze_passage(source, passage), passage) for source, passage in cases]
    return {
        strictness: Counter(
            build_verification_result(analysis, passage, model.apply_strictness(strictness)).verdict
            for analysis, passage in analyses
        )
        for strictness in STRICTNESS_OFFSETS
    }
