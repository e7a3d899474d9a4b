"""`python -m benchmarks.fitting.classifier` refits aligner/verification/classifier.json."""

import json
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from aligner.array_types import Float32Array
from aligner.training.calibration import BOOTSTRAP_THRESHOLDS
from aligner.verification.classifier import (
    CLASSIFIER_WEIGHTS_PATH,
    ClassifierNetwork,
    ErrorClassifier,
    compress_features,
)
from benchmarks.fitting.classifier_data import Example, generate_examples, list_data_sources
from benchmarks.fitting.optimization import minimize_loss

HIDDEN_UNIT_COUNT = 12
WEIGHT_DECAY = 1e-3
FOLD_COUNT = 4
# The loss weight of each kind of trial. The default is 1.
KIND_WEIGHTS = {"correct": 7.0, "near": 3.0, "drop": 2.0, "add": 1.5}
# Some "correct" text is not: actors depart from the script, and the lexicon mispronounces names.
LABEL_NOISE_PROBABILITY = 0.02
LOCALIZATION_LOSS_WEIGHT = 0.3
# Inference takes the maximum logit. A log-sum-exp approximates it, and gives all logits a gradient.
POOLING_SHARPNESS = 2.0

# The fraction of held-out correct lines that exceed the flag threshold, for heads fitted to clean
# speech. A few of these lines are really wrong.
ACOUSTIC_FLAG_RATE, TRANSDUCER_FLAG_RATE = 0.05, 0.04

# For words and for gaps.
type NetworkPair = tuple[ClassifierNetwork, ClassifierNetwork]


class TrainableNetwork(nn.Module):
    """One hidden layer with a skip connection."""

    def __init__(self, feature_count: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(feature_count, HIDDEN_UNIT_COUNT)
        self.output = nn.Linear(feature_count + HIDDEN_UNIT_COUNT, 1)

    def forward(self, features: Tensor) -> Tensor:
        """Map `features` of shape (row_count, feature_count) to logits of shape (row_count,)."""
        logits: Tensor = self.output(torch.cat([features, self.hidden(features).tanh()], dim=1))
        return logits[:, 0]

    @torch.no_grad()
    def export_network(self, mean: Tensor) -> ClassifierNetwork:
        """Fold `mean`, of shape (feature_count,), into the biases, and return the parameters.

        The network is trained on centered features, and the result applies to uncentered ones.
        """
        self.hidden.bias.sub_(self.hidden.weight @ mean)
        self.output.bias.sub_(self.output.weight[:, : len(mean)] @ mean)
        return ClassifierNetwork(*(parameter.detach().numpy() for parameter in self.parameters()))


def get_inputs(example: Example, use_transducer: bool) -> tuple[Float32Array, Float32Array]:
    """Return the rows of the word network and of the gap network."""
    words, gaps, transducer = (
        example.features.words,
        example.features.gaps,
        example.features.transducer,
    )
    if not (use_transducer and transducer):
        return words, gaps
    return np.hstack([words, transducer.rows[1::2]]), np.hstack([gaps, transducer.rows[::2]])


def fit_networks(examples: Sequence[Example], use_transducer: bool) -> NetworkPair:
    """Fit a word network and a gap network jointly."""
    torch.manual_seed(0)
    word_blocks, gap_blocks = zip(
        *(get_inputs(item, use_transducer) for item in examples), strict=True
    )
    word_inputs = torch.from_numpy(compress_features(np.concatenate(word_blocks)))
    gap_inputs = torch.from_numpy(compress_features(np.concatenate(gap_blocks)))
    word_mean, gap_mean = word_inputs.mean(0), gap_inputs.mean(0)
    word_inputs, gap_inputs = word_inputs - word_mean, gap_inputs - gap_mean
    word_network, gap_network = TrainableNetwork(len(word_mean)), TrainableNetwork(len(gap_mean))
    parameters = [*word_network.parameters(), *gap_network.parameters()]

    # The rows are the words of all examples, followed by the gaps of all examples.
    row_counts = torch.tensor([len(block) for block in (*word_blocks, *gap_blocks)])
    example_index_by_row = torch.arange(len(examples)).repeat(2).repeat_interleave(row_counts)
    word_offsets, gap_offsets = (row_counts.cumsum(0) - row_counts).view(2, -1).tolist()
    error_rows = torch.tensor(
        [
            (gap_offsets if example.kind == "drop" else word_offsets)[index] + example.error_index
            for index, example in enumerate(examples)
            if example.error_index is not None
        ]
    )
    is_unrelated_text = torch.tensor([example.kind == "other" for example in examples])
    is_unrelated_word = is_unrelated_text[example_index_by_row[: len(word_inputs)]]
    has_error = torch.tensor([example.kind != "correct" for example in examples])
    example_weights = torch.tensor([KIND_WEIGHTS.get(example.kind, 1.0) for example in examples])

    def compute_loss() -> Tensor:
        word_logits, gap_logits = word_network(word_inputs), gap_network(gap_inputs)
        scaled_logits = POOLING_SHARPNESS * torch.cat([word_logits, gap_logits]).double()
        zeros = scaled_logits.new_zeros(len(examples))
        pooled_logits = zeros.index_add(0, example_index_by_row, scaled_logits.exp()).log()

        error_log_probs = logsigmoid(pooled_logits / POOLING_SHARPNESS)
        correct_log_probs = torch.logaddexp(
            logsigmoid(-pooled_logits / POOLING_SHARPNESS),
            error_log_probs + np.log(LABEL_NOISE_PROBABILITY),
        )
        label_log_probs = torch.where(has_error, error_log_probs, correct_log_probs)
        detection_loss = -(example_weights * label_log_probs).sum()

        # The highest logit should be at the error, and every word of unrelated text is an error.
        margins = pooled_logits[example_index_by_row[error_rows]] - scaled_logits[error_rows]
        localization_loss = (
            margins.sum() / POOLING_SHARPNESS - logsigmoid(word_logits[is_unrelated_word]).sum() / 3
        )
        data_loss = detection_loss + LOCALIZATION_LOSS_WEIGHT * localization_loss
        l2_penalty = sum(matrix.square().sum() for matrix in parameters if matrix.dim() > 1)
        loss: Tensor = data_loss / example_weights.sum() + WEIGHT_DECAY * l2_penalty
        return loss

    minimize_loss(parameters, compute_loss, max_iterations=200)
    return word_network.export_network(word_mean), gap_network.export_network(gap_mean)


def average_networks(networks: Sequence[ClassifierNetwork], flag_logit: float) -> ClassifierNetwork:
    """Return one wider network that computes the mean logit, plus an offset.

    Stored models hold their thresholds, so the offset moves `flag_logit` to the flag threshold.
    """
    hidden_weights, hidden_biases, output_weights, output_biases = zip(*networks, strict=True)
    feature_count = hidden_weights[0].shape[1]
    skip_weight = np.sum([weight[:, :feature_count] for weight in output_weights], axis=0)
    output_weight = np.hstack([skip_weight, *(item[:, feature_count:] for item in output_weights)])
    return ClassifierNetwork(
        np.concatenate(hidden_weights),
        np.concatenate(hidden_biases),
        output_weight / len(networks),
        np.mean(output_biases, axis=0) + BOOTSTRAP_THRESHOLDS.flag - flag_logit,
    )


def fit_ensemble(examples: Sequence[Example], use_transducer: bool) -> NetworkPair:
    """Average the networks of a cross-validation, whose held-out scores set the flag threshold.

    There are few correct examples that are hard, and a single network memorizes them.
    """
    folds: list[list[Example]] = [[] for _ in range(FOLD_COUNT)]
    # Consecutive examples share their audio, so each fold gets one part of each source.
    for _, group in groupby(examples, lambda example: example.source_name):
        source_examples = list(group)
        for index, example in enumerate(source_examples):
            folds[index * FOLD_COUNT // len(source_examples)].append(example)
    pairs, scores = [], []
    for held_out in folds:
        training_set = [example for fold in folds if fold is not held_out for example in fold]
        pairs.append(fit_networks(training_set, use_transducer))
        for example in held_out:
            if example.is_reference:
                inputs = zip(pairs[-1], get_inputs(example, use_transducer), strict=True)
                scores.append(max(network.compute_logits(rows).max() for network, rows in inputs))
    flag_rate = TRANSDUCER_FLAG_RATE if use_transducer else ACOUSTIC_FLAG_RATE
    flag_logit = float(np.quantile(scores, 1 - flag_rate))
    word_networks, gap_networks = zip(*pairs, strict=True)
    return average_networks(word_networks, flag_logit), average_networks(gap_networks, flag_logit)


def fit_classifier(examples: Sequence[Example]) -> dict[str, list[object]]:
    """Return the contents of classifier.json."""
    transducer_examples = [
        example
        for example in examples
        if example.features.transducer and example.features.transducer.is_available.all()
    ]
    networks = (*fit_ensemble(examples, False), *fit_ensemble(transducer_examples, True))
    return {
        name: [parameter.astype(np.float64).round(4).tolist() for parameter in network]
        for name, network in zip(ErrorClassifier._fields, networks, strict=True)
    }


def main() -> None:
    examples = [example for source in list_data_sources() for example in generate_examples(source)]
    weights = fit_classifier(examples)
    CLASSIFIER_WEIGHTS_PATH.write_text(json.dumps(weights) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
