"""Adapts Parakeet's decoder and joint network to manual speech. The encoder stays frozen.

The loss is the cross-entropy of the pretrained model's best path through each text. The full
transducer loss would run the joint network on about twenty times as many rows.
"""

import math
from collections.abc import Callable, Sequence
from itertools import batched
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import ParakeetForTDT, ParakeetTDTConfig

from aligner.pretrained import CONFIG_FILENAME, WEIGHTS_FILENAME, fetch_model_file
from aligner.progress import scale_progress
from aligner.transducer.network import load_transducer_weights
from audio.types import ProgressCallback
from recognizer.dataset import Utterance
from recognizer.exceptions import RecognizerError
from recognizer.parakeet.training_data import TrainingExample, build_training_examples

EPOCH_COUNT = 2
BATCH_SIZE = 16
LEARNING_RATE = 5e-4
WARMUP_FRACTION = 0.1
PREPARATION_PROGRESS_FRACTION = 0.3


class TrainableTransducer(nn.Module):
    """The pretrained decoder and joint network, under their names in the checkpoint."""

    def __init__(self, model_name: str) -> None:
        super().__init__()
        config = ParakeetTDTConfig.from_json_file(fetch_model_file(model_name, CONFIG_FILENAME))
        with torch.device("meta"):
            model = ParakeetForTDT(config)
        self.decoder, self.joint, self._token_count = model.decoder, model.joint, config.vocab_size
        weights = load_transducer_weights(fetch_model_file(model_name, WEIGHTS_FILENAME))
        tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
        self.load_state_dict(tensors, assign=True)
        self.decoder.embedding.requires_grad_(False)

    def compute_loss(self, examples: Sequence[TrainingExample]) -> Tensor:
        """Return the mean loss per step of the paths, in nats."""
        input_ids = pad_sequence([torch.from_numpy(item.input_ids) for item in examples], True)
        outputs = self.decoder(input_ids)
        _, frames, input_indices, token_ids, duration_indices = (
            torch.from_numpy(np.concatenate(arrays)) for arrays in zip(*examples, strict=True)
        )
        step_counts = torch.tensor([len(item.token_ids) for item in examples])
        states = outputs[torch.repeat_interleave(step_counts), input_indices]
        logits = self.joint(decoder_hidden_states=states, encoder_hidden_states=frames.float())
        token_logits, duration_logits = logits.tensor_split([self._token_count], dim=1)
        token_loss = functional.cross_entropy(token_logits, token_ids)
        return token_loss + functional.cross_entropy(duration_logits, duration_indices)

    def save_weights(self, path: Path) -> None:
        """Write the trainable tensors. An interruption leaves no file at `path`."""
        tensors = {
            name: parameter.detach().half()
            for name, parameter in self.named_parameters()
            if parameter.requires_grad
        }
        temp_path = path.with_suffix(".partial")
        save_file(tensors, temp_path)
        temp_path.replace(path)


def adapt_transducer(
    model_name: str,
    utterances: Sequence[Utterance],
    output_path: Path,
    progress: ProgressCallback,
    report_loss: Callable[[float], None],
) -> None:
    """Train on aligned `utterances`, and write weights for `load_transducer` to `output_path`."""
    preparation_progress = scale_progress(progress, 0, PREPARATION_PROGRESS_FRACTION)
    examples = build_training_examples(model_name, utterances, preparation_progress)
    if not examples:
        raise RecognizerError("There is no manual text to learn words from yet.")
    model = TrainableTransducer(model_name)
    training_progress = scale_progress(progress, PREPARATION_PROGRESS_FRACTION, 1)
    train_transducer(model, examples, training_progress, report_loss)
    model.save_weights(output_path)


def train_transducer(
    model: TrainableTransducer,
    examples: Sequence[TrainingExample],
    progress: ProgressCallback,
    report_loss: Callable[[float], None],
) -> None:
    batches = _build_batches(examples)
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.Adam(parameters, LEARNING_RATE, fused=True)
    warmup_count = math.ceil(WARMUP_FRACTION * len(batches))
    scheduler = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / warmup_count, 1 - step / len(batches))
    )
    for step_count, batch in enumerate(batches, 1):
        loss = model.compute_loss(batch)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        scheduler.step()
        report_loss(loss.item())
        progress(step_count / len(batches))


def _build_batches(examples: Sequence[TrainingExample]) -> list[Sequence[TrainingExample]]:
    """Return the batches of all epochs. Each has texts of similar length, to limit padding."""
    rng, batches = Random(0), list[Sequence[TrainingExample]]()
    for _ in range(EPOCH_COUNT):
        ordered = sorted(examples, key=lambda item: len(item.input_ids) * rng.uniform(0.8, 1.2))
        epoch_batches = list(batched(ordered, BATCH_SIZE, strict=False))
        batches += rng.sample(epoch_batches, len(epoch_batches))
    return batches
