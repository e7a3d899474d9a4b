"""The losses of the CTC and timing outputs. Each takes a batch that is concatenated along time."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from aligner.frames import TIMING_FRAMES_PER_FRAME

LABEL_SMOOTHING = 0.05
# Weights an auxiliary loss that keeps each CTC spike within the frames of its phone.
SPIKE_LOSS_WEIGHT = 0.3


def compute_ctc_loss(
    log_probs: Tensor, frame_counts: list[int], targets: Sequence[Sequence[int]]
) -> Tensor:
    """Return the sum over the examples. `log_probs` has shape (frame_count, class_count)."""
    columns = [column for example_targets in targets for column in example_targets]
    return functional.ctc_loss(
        nn.utils.rnn.pad_sequence(list(log_probs.split(frame_counts))),
        torch.tensor(columns, dtype=torch.long, device=log_probs.device),
        torch.tensor(frame_counts),
        torch.tensor(list(map(len, targets))),
        reduction="sum",
        zero_infinity=True,
    )


def compute_spike_loss(log_probs: Tensor, frame_labels: Tensor) -> Tensor:
    """Return the sum over frames. Each may emit the blank, or a label of its timing frames."""
    label_log_probs = log_probs.gather(1, frame_labels.view(-1, TIMING_FRAMES_PER_FRAME))
    allowed_log_probs = torch.cat([label_log_probs, log_probs[:, :1]], dim=1).logsumexp(1)
    return -SPIKE_LOSS_WEIGHT * allowed_log_probs.clamp(max=0).sum()


def compute_timing_loss(logits: Tensor, frame_labels: Tensor, onset_labels: Tensor) -> Tensor:
    """Return the mean over frames. `logits` has shape (timing_frame_count, class_count + 1)."""
    class_loss = functional.cross_entropy(
        logits[:, :-1], frame_labels, label_smoothing=LABEL_SMOOTHING
    )
    return class_loss + functional.binary_cross_entropy_with_logits(
        logits[:, -1], onset_labels.float()
    )


def estimate_log_priors(frame_labels: Tensor, class_count: int) -> Tensor:
    """Return the mean of the smoothed labels, of shape (class_count,), as logarithms."""
    priors = frame_labels.bincount(minlength=class_count) / len(frame_labels)
    return (priors + LABEL_SMOOTHING / class_count).log()
