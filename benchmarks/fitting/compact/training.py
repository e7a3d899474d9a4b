"""Trains the compact network on clips, on a GPU if there is one."""

import os
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from aligner.compact.phone_features import build_feature_matrix
from aligner.frames import round_to_frame
from aligner.training.examples import build_labels
from aligner.training.losses import (
    compute_ctc_loss,
    compute_spike_loss,
    compute_timing_loss,
    estimate_log_priors,
)
from aligner.training.optimization import minimize_loss
from audio.decode import SAMPLE_RATE
from audio.types import ProgressCallback
from benchmarks.fitting.compact.clips import ClipSet, WindowBatches, WindowGroup
from benchmarks.fitting.compact.network import CompactNetwork

STEP_COUNT = 8000


def train_network(
    clip_sets: Sequence[ClipSet], step_count: int, progress: ProgressCallback
) -> CompactNetwork:
    torch.manual_seed(0)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = CompactNetwork().to(device)
    feature_matrices = [
        torch.tensor(build_feature_matrix(clip_set.inventory), device=device)
        for clip_set in clip_sets
    ]
    log_priors = [_estimate_priors(clip_set).to(device) for clip_set in clip_sets]

    def compute_group_loss(group: WindowGroup, ctc_logits: Tensor, timing_logits: Tensor) -> Tensor:
        matrix, labels = feature_matrices[group.clip_set_index], group.frame_labels.to(device)
        log_probs = (ctc_logits.flatten(0, 1) @ matrix).log_softmax(-1)
        frame_counts = [ctc_logits.shape[1]] * len(ctc_logits)
        ctc_loss = compute_ctc_loss(log_probs, frame_counts, group.ctc_targets)
        ctc_loss += compute_spike_loss(log_probs, labels)
        # With the priors added here, the network's own output is a likelihood in any language.
        rows = timing_logits.flatten(0, 1)
        class_logits = rows[:, :-1] @ matrix + log_priors[group.clip_set_index]
        logits = torch.cat([class_logits, rows[:, -1:]], dim=1)
        timing_loss = compute_timing_loss(logits, labels, group.onset_labels.to(device))
        return ctc_loss / len(log_probs) + timing_loss

    def compute_loss(groups: list[WindowGroup]) -> Tensor:
        outputs = network(torch.cat([group.spectrograms for group in groups]).to(device))
        chunks = (output.chunk(len(groups)) for output in outputs)
        return torch.stack(list(map(compute_group_loss, groups, *chunks, strict=True))).mean()

    loader = DataLoader(
        WindowBatches(clip_sets),
        batch_size=None,
        num_workers=(os.cpu_count() or 1) - 1,
        multiprocessing_context="fork",
    )
    minimize_loss(network, compute_loss, iter(loader), step_count, progress)
    return network.cpu()


def _estimate_priors(clip_set: ClipSet) -> Tensor:
    labels = [
        build_labels(phones, clip_set.inventory, 0, round_to_frame(len(samples) / SAMPLE_RATE))[1]
        for samples, phones in clip_set.clips
    ]
    class_count = len(clip_set.inventory) + 1
    return estimate_log_priors(torch.from_numpy(np.concatenate(labels)), class_count)
