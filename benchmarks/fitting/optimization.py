from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from aligner.array_types import Float32Array

# Lower than any real error reduction.
PADDING_VALUE = -99
MASKED_LOGIT = -1e9


class CandidateGroup(NamedTuple):
    """Candidates of which one is selected."""

    # Shape (candidate_count, feature_count).
    features: Tensor
    # Shape (candidate_count,): the number of word errors that each candidate removes.
    error_reductions: Tensor
    # Shape (candidate_count,): the part of each logit that is not fitted.
    offsets: Tensor | None = None


def minimize_loss(
    parameters: Iterable[Tensor], compute_loss: Callable[[], Tensor], max_iterations: int
) -> None:
    """Optimize `parameters` in place with L-BFGS. `compute_loss` returns a scalar."""
    optimizer = torch.optim.LBFGS(
        parameters, max_iter=max_iterations, line_search_fn="strong_wolfe"
    )

    def compute_gradients() -> Tensor:
        optimizer.zero_grad()
        loss = compute_loss()
        loss.backward()
        return loss

    optimizer.step(compute_gradients)


def fit_candidate_weights(
    groups: Sequence[CandidateGroup], weight_decay: float
) -> tuple[float, ...]:
    """Maximize the softmax probability of the candidates that remove the most errors."""
    features = pad_sequence([group.features for group in groups], batch_first=True).float()
    error_reductions = pad_sequence(
        [group.error_reductions for group in groups], batch_first=True, padding_value=PADDING_VALUE
    )
    offsets = pad_sequence(
        [
            torch.zeros(len(group.features)) if group.offsets is None else group.offsets
            for group in groups
        ],
        batch_first=True,
    )
    is_padding = error_reductions == PADDING_VALUE
    is_best = error_reductions == error_reductions.max(1, keepdim=True).values
    weights = torch.zeros(features.shape[2], requires_grad=True)

    def compute_loss() -> Tensor:
        log_probs = (
            (features @ weights + offsets).masked_fill(is_padding, MASKED_LOGIT).log_softmax(1)
        )
        log_likelihood = log_probs.masked_fill(~is_best, MASKED_LOGIT).logsumexp(1).sum()
        return weight_decay * weights.square().sum() - log_likelihood

    minimize_loss([weights], compute_loss, max_iterations=100)
    return tuple(round(weight, 2) for weight in weights.tolist())


def fit_logistic_regression(
    features: Float32Array, labels: list[bool], weight_decay: float = 0.0
) -> tuple[float, ...]:
    """Return one weight per column of `features`, of shape (word_count, feature_count)."""
    inputs, targets = torch.from_numpy(features), torch.tensor(labels).float()
    weights = torch.zeros(features.shape[1], requires_grad=True)
    minimize_loss(
        [weights],
        lambda: (
            binary_cross_entropy_with_logits(inputs @ weights, targets)
            + weight_decay * weights.square().sum() / len(labels)
        ),
        max_iterations=200,
    )
    return tuple(round(weight, 2) for weight in weights.tolist())
