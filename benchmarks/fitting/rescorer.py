"""`python -m benchmarks.fitting.rescorer` prints the rescorer's feature weights.

They belong in recognizer/rescoring/rescorer.py. They are fitted on pretrained whisper-small's draft
of the parts of czech/train that are held out from all training.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import torch
from rapidfuzz.distance import Levenshtein

from aligner.acoustic.cache import CachedEmissions
from aligner.pretrained import WHISPER_SMALL_MODEL
from benchmarks.fitting.optimization import CandidateGroup, fit_candidate_weights
from benchmarks.harness.models import EMISSION_CACHE, load_trained_model
from benchmarks.retraining import (
    build_rescorer,
    build_validation_set,
    prepare_pretrained_whisper,
)
from recognizer.rescoring.rescorer import CandidateFeatures, Replacement
from recognizer.validation import ValidationSet
from recognizer.whisper.inference import transcribe_with_whisper
from timedtext.records import Transcript

FEATURE_COUNT = len(CandidateFeatures._fields)
WEIGHT_DECAY = 0.02


def build_candidate_groups(
    validation_set: ValidationSet,
    draft: Transcript,
    replacements_by_segment: Sequence[Sequence[Replacement]],
) -> Iterator[CandidateGroup]:
    """Yield a group per range of draft words. Its first candidate leaves the draft unchanged."""
    reference = [
        word.wordform for utterance in validation_set.utterances for word in utterance.words
    ]
    hypothesis = [word.wordform for word in draft.iter_words()]
    draft_error_count = Levenshtein.distance(reference, hypothesis)
    word_offset = 0
    for segment, replacements in zip(draft.segments, replacements_by_segment, strict=True):
        for indexes, candidates in groupby(replacements, lambda candidate: candidate.word_indices):
            prefix = hypothesis[: word_offset + indexes.start]
            suffix = hypothesis[word_offset + indexes.stop :]
            features: list[Sequence[float]] = [[0.0] * FEATURE_COUNT]
            error_reductions = [0]
            for candidate in candidates:
                error_count = Levenshtein.distance(reference, [*prefix, *candidate.words, *suffix])
                features.append(candidate.features)
                error_reductions.append(draft_error_count - error_count)
            yield CandidateGroup(torch.tensor(features), torch.tensor(error_reductions))
        word_offset += len(segment.words)


def main() -> None:
    validation_set = build_validation_set()
    audio = validation_set.audio
    draft = transcribe_with_whisper(audio, "cs", prepare_pretrained_whisper(WHISPER_SMALL_MODEL))
    emissions = CachedEmissions(load_trained_model(), audio, "held out", EMISSION_CACHE)
    rescorer = build_rescorer()
    replacements = [
        list(rescorer.propose_replacements(segment, emissions)) for segment in draft.segments
    ]
    groups = list(build_candidate_groups(validation_set, draft, replacements))
    print("FEATURE_WEIGHTS =", CandidateFeatures(*fit_candidate_weights(groups, WEIGHT_DECAY)))


if __name__ == "__main__":
    main()
