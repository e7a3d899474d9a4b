"""Initialization and the optimization loop for the acoustic heads."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from aligner.acoustic.features import AcousticFeatures
from aligner.acoustic.heads import AcousticHeads, CtcHead, TimingHead
from aligner.training.examples import TrainingExample
from aligner.training.losses import (
    compute_ctc_loss,
    compute_spike_loss,
    compute_timing_loss,
    estimate_log_priors,
)
from audio.types import ProgressCallback
from lexicon.ipa import compute_phone_distance, split_ipa_segments

BATCH_FRAMES = 768
# oneDNN builds kernels for every new shape, so batches are padded to a multiple of this.
BATCH_PADDING_FRAMES = 128
LEARNING_RATE = 2e-3
# The fractions of the steps over which the learning rate rises, and then falls, linearly.
WARMUP_FRACTION, DECAY_FRACTION = 0.08, 0.92
WEIGHT_DECAY = 0.1
# A phone with fewer occurrences takes its output weights from a similar phone.
MIN_PHONE_OCCURRENCE_COUNT = 8

# Receives each step's CTC loss per phone.
LossCallback = Callable[[float], None]


def initialize_heads(
    examples: Sequence[TrainingExample], phone_count: int, seed: int
) -> AcousticHeads:
    """Return random heads whose input scales are estimated from up to 200 of the examples."""
    torch.manual_seed(seed)
    features = _concatenate_features(examples[:: len(examples) // 200 + 1])
    heads = AcousticHeads(features.deep.shape[1], phone_count)
    heads.verdict.deep.scale = heads.timing.deep.scale = 1 / features.deep.float().std(0)
    heads.timing.shallow.scale = 1 / features.shallow.float().std(0)
    return heads


def train_ctc_head(
    head: CtcHead,
    examples: Sequence[TrainingExample],
    step_count: int,
    rng: Generator,
    progress: ProgressCallback,
    on_loss: LossCallback,
) -> None:
    def compute_loss(batch: Sequence[TrainingExample]) -> Tensor:
        frame_counts = [example.features.frame_count for example in batch]
        log_probs = head(_concatenate_features(batch))[: sum(frame_counts)]
        targets = [example.ctc_targets for example in batch]
        ctc_loss = compute_ctc_loss(log_probs, frame_counts, targets)
        on_loss(ctc_loss.item() / max(sum(map(len, targets)), 1))
        spike_loss = compute_spike_loss(log_probs, _concatenate_labels(batch))
        return (ctc_loss + spike_loss) / len(log_probs)

    minimize_loss(head, compute_loss, _iter_batches(examples, rng), step_count, progress)


def train_timing_head(
    head: TimingHead,
    examples: Sequence[TrainingExample],
    step_count: int,
    rng: Generator,
    progress: ProgressCallback,
) -> None:
    def compute_loss(batch: Sequence[TrainingExample]) -> Tensor:
        onsets = torch.from_numpy(np.concatenate([example.onset_labels for example in batch]))
        logits = head(_concatenate_features(batch))[: len(onsets)]
        return compute_timing_loss(logits, _concatenate_labels(batch), onsets)

    head.log_priors = estimate_log_priors(_concatenate_labels(examples), len(head.log_priors))
    minimize_loss(head, compute_loss, _iter_batches(examples, rng), step_count, progress)


@torch.no_grad()
def tie_rare_phones(
    heads: AcousticHeads, examples: Sequence[TrainingExample], inventory: tuple[str, ...]
) -> None:
    """Give each rare phone the output weights of the nearest frequent phone, with a lower bias."""
    counts = Counter(column for example in examples for column in example.ctc_targets)
    segments = {column: split_ipa_segments(phone)[:1] for column, phone in enumerate(inventory, 1)}
    frequent_columns = [
        column
        for column in segments
        if segments[column] and counts[column] >= MIN_PHONE_OCCURRENCE_COUNT
    ]
    if not frequent_columns:
        return
    for rare in segments.keys() - frequent_columns:
        _, nearest = min(
            (
                sum(map(compute_phone_distance, segments[rare], segments[column], strict=False)),
                column,
            )
            for column in frequent_columns
        )
        for layer in (heads.verdict.output, heads.timing.output):
            layer.weight[rare], layer.bias[rare] = layer.weight[nearest], layer.bias[nearest] - 1
        heads.timing.log_priors[rare] = heads.timing.log_priors[nearest]


def minimize_loss[Batch](
    head: nn.Module,
    compute_loss: Callable[[Batch], Tensor],
    batches: Iterator[Batch],
    step_count: int,
    progress: ProgressCallback,
) -> None:
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    head.train()
    for step in range(step_count):
        fraction = (step + 0.5) / step_count
        rate_scale = min(fraction / WARMUP_FRACTION, (1 - fraction) / DECAY_FRACTION)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * rate_scale
        optimizer.zero_grad()
        compute_loss(next(batches)).backward()
        nn.utils.clip_grad_norm_(head.parameters(), 1.0)
        optimizer.step()
        if step % 20 == 0:
            progress(fraction)
    head.eval()


def _iter_batches(
    examples: Sequence[TrainingExample], rng: Generator
) -> Iterator[list[TrainingExample]]:
    """Endlessly yield batches of about BATCH_FRAMES, reshuffling for each epoch."""
    batch: list[TrainingExample] = []
    while True:
        for index in rng.permutation(len(examples)):
            batch.append(examples[index])
            if _count_batch_frames(batch) > BATCH_FRAMES - BATCH_PADDING_FRAMES:
                yield batch
                batch = []


def _count_batch_frames(batch: Sequence[TrainingExample]) -> int:
    return sum(example.features.frame_count for example in batch)


def _concatenate_labels(batch: Sequence[TrainingExample]) -> Tensor:
    return torch.from_numpy(np.concatenate([example.frame_labels for example in batch]))


def _concatenate_features(batch: Sequence[TrainingExample]) -> AcousticFeatures:
    """Concatenate along time, and pad with zeros to a multiple of BATCH_PADDING_FRAMES."""
    padding = -_count_batch_frames(batch) % BATCH_PADDING_FRAMES
    return AcousticFeatures(
        *(
            torch.cat([*tensors, tensors[0].new_zeros(padding, tensors[0].shape[1])])
            for tensors in zip(*(example.features for example in batch), strict=True)
        )
    )
