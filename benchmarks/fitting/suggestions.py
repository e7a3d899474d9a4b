"""`python -m benchmarks.fitting.suggestions` prints the weights for recognizer/suggestions/.

They are fitted on whisper-small's and Parakeet's drafts of one czech/train recording.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from aligner.acoustic.cache import CachedEmissions
from benchmarks.fitting.optimization import (
    CandidateGroup,
    fit_candidate_weights,
    fit_logistic_regression,
)
from benchmarks.harness.drafts import PARAKEET, SMALL
from benchmarks.harness.models import CZECH_TRAIN_DIRECTORY, load_bootstrap_model
from benchmarks.suggestions import LabeledDraft
from recognizer.suggestions.alternatives import AlternativeFeatures, score_candidates
from recognizer.suggestions.repetitions import Name, RepetitionFeatures, score_spans

AUDIO_PATH = CZECH_TRAIN_DIRECTORY / "train-5.opus"
ALTERNATIVE_WEIGHT_DECAY, REPETITION_WEIGHT_DECAY = 0.5, 0.1
# The recording repeats too few errors to fit this weight.
SAME_ERROR_WEIGHT = 2.0


def build_candidate_groups(
    draft: LabeledDraft, source: CachedEmissions
) -> Iterator[CandidateGroup]:
    """Yield a group per doubtful word. Its first candidate leaves the draft unchanged."""
    for sentence_index, index in draft.list_doubtful_words():
        features: list[Sequence[float]] = [[0.0] * len(AlternativeFeatures._fields)]
        labels = [0]
        for span, wordforms, candidate_features in score_candidates(
            draft.sentences[sentence_index], index, source, draft.lexicon, draft.vocabulary
        ):
            reference_index = draft.locate_in_reference(sentence_index, span, " ".join(wordforms))
            features.append(candidate_features)
            labels.append(-1 if reference_index is None else 1)
        yield CandidateGroup(torch.tensor(features), torch.tensor(labels))


def iter_labeled_spans(draft: LabeledDraft) -> Iterator[tuple[RepetitionFeatures, bool]]:
    """Few names recur, so each is searched for in the draft before its first correction."""
    for correction in draft.iter_corrections():
        names = [Name(correction.name.forms)]
        for item in score_spans(names, draft.sentences, draft.emissions, draft.lexicon):
            reference_index = draft.locate_in_reference(item.sentence_index, item.span, item.text)
            yield item.features, reference_index is not None


def main() -> None:
    model = load_bootstrap_model("cs")
    drafts = [LabeledDraft(name, AUDIO_PATH, model) for name in (SMALL, PARAKEET)]
    for name, sources in (
        ("WEIGHTS_WITH_TRANSDUCER", [draft.emissions for draft in drafts]),
        ("WEIGHTS_WITHOUT_TRANSDUCER", [draft.emissions_without_transducer for draft in drafts]),
    ):
        groups = [
            group
            for draft, source in zip(drafts, sources, strict=True)
            for group in build_candidate_groups(draft, source)
        ]
        print(name, "=", fit_candidate_weights(groups, ALTERNATIVE_WEIGHT_DECAY))
    rows = [row for draft in drafts for row in iter_labeled_spans(draft)]
    for name, features in (
        ("WEIGHTS_WITH_EMISSIONS", [item for item, _ in rows]),
        ("WEIGHTS_WITHOUT_EMISSIONS", [item._replace(acoustic_gain=0) for item, _ in rows]),
    ):
        weights = fit_logistic_regression(
            np.array(features, np.float32), [label for _, label in rows], REPETITION_WEIGHT_DECAY
        )
        print(
            name, "=", tuple(RepetitionFeatures(*weights)._replace(is_same_error=SAME_ERROR_WEIGHT))
        )


if __name__ == "__main__":
    main()
