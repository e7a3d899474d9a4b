"""Fine-tunes Whisper with LoRA, in bounded time and memory. An interrupted run can resume."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import torch
from peft.helpers import disable_input_dtype_casting
from torch import Tensor
from torch.nn import functional
from transformers import WhisperTokenizer

from aligner.acoustic.features import compute_log_mels
from aligner.acoustic.precision import select_backend
from audio.decode import SAMPLE_RATE
from audio.types import ProgressCallback
from recognizer.chunking import MAX_CHUNK_SECONDS
from recognizer.dataset import Utterance
from recognizer.exceptions import RecognizerError
from recognizer.whisper.lora import load_adapter, load_lora_model, save_adapter
from recognizer.whisper.prompts import build_prompt
from recognizer.whisper.training_data import (
    TrainingChunk,
    iter_epoch_chunks,
    split_long_utterances,
)
from timedtext.spans import sum_durations

# The peak rate for a model of the reference width. It is inversely proportional to the width.
LEARNING_RATE, REFERENCE_MODEL_WIDTH = 8e-4, 512
# At the full rate, the decoder's text-only modules would memorize an hour of transcripts.
TEXT_LEARNING_RATE_SCALE = 0.05
# The fractions of the run over which the rate rises at the start, and falls to zero at the end.
WARMUP_FRACTION, DECAY_FRACTION = 0.08, 0.5
# Adam's moments are not saved, so a resumed run warms up too.
RESTART_WARMUP_STEP_COUNT = 5
# Some examples have timestamp tokens and a prompt, or Whisper would forget how to use them.
TIMESTAMP_PROBABILITY, PROMPT_PROBABILITY = 0.25, 0.5
TIMESTAMP_RESOLUTION_SECONDS = 0.02
INPUT_SECONDS = 30
SAVE_INTERVAL_SECONDS = 60
IGNORE_INDEX = -100


@dataclass(frozen=True, slots=True)
class FinetuningConfig:
    # Whisper's code for the language.
    language: str
    # Training stops at whichever limit it reaches first.
    max_epochs: int = 8
    max_minutes: float = 40.0
    # The names that the prompt will contain at inference.
    hotwords: Sequence[str] = ()


class WhisperExample(NamedTuple):
    # Shape (1, mel_count, 3000).
    log_mels: Tensor
    # Shape (1, token_count).
    decoder_input_ids: Tensor
    # Shape (token_count,), with IGNORE_INDEX for the prompt.
    labels: Tensor


def finetune_whisper(
    checkpoint: Path,
    utterances: Sequence[Utterance],
    config: FinetuningConfig,
    adapter_path: Path,
    progress: ProgressCallback,
    on_loss: Callable[[float], None],
) -> int:
    """Train the adapter at `adapter_path`, resuming if it exists. Return the total step count."""
    utterances = split_long_utterances(utterances)
    if not utterances:
        raise RecognizerError("The manual speech is all single words. Confirm whole sentences too.")
    device, dtype, *_ = select_backend()
    torch.manual_seed(0)
    model = load_lora_model(checkpoint, dtype).to(device).train()
    step, elapsed_seconds = load_adapter(model, adapter_path) if adapter_path.exists() else (0, 0.0)
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(_build_parameter_groups(model), fused=True)
    # The factor allows for chunks that are not full.
    step_count = config.max_epochs * math.ceil(1.2 * sum_durations(utterances) / MAX_CHUNK_SECONDS)
    last_save_time = time.monotonic()
    start_time = last_save_time - elapsed_seconds
    examples = _iter_examples(checkpoint, model.config, utterances, config, seed=step)
    for steps_since_start, example in enumerate(islice(examples, max(step_count - step, 0)), 1):
        elapsed_fraction = (time.monotonic() - start_time) / (60 * config.max_minutes)
        fraction = max(step / step_count, elapsed_fraction)
        if fraction >= 1:
            break
        progress(fraction)
        rate_scale = min(
            (fraction + 1 / step_count) / WARMUP_FRACTION,
            steps_since_start / RESTART_WARMUP_STEP_COUNT,
            (1 - fraction) / DECAY_FRACTION,
            1,
        )
        for group in optimizer.param_groups:
            group["lr"] = group["peak_lr"] * rate_scale
        loss = _compute_loss(model, example, device, dtype)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        step += 1
        on_loss(loss.item())
        if time.monotonic() - last_save_time > SAVE_INTERVAL_SECONDS:
            last_save_time = time.monotonic()
            save_adapter(model, adapter_path, step, last_save_time - start_time)
    save_adapter(model, adapter_path, step, time.monotonic() - start_time)
    progress(1.0)
    return step


def _compute_loss(model: Any, example: WhisperExample, device: str, dtype: torch.dtype) -> Tensor:
    autocast = torch.autocast(device, torch.bfloat16, enabled=dtype == torch.bfloat16)
    with autocast, disable_input_dtype_casting(model):
        logits = model(
            input_features=example.log_mels.to(device, dtype),
            decoder_input_ids=example.decoder_input_ids.to(device),
            use_cache=False,
        ).logits[0]
    labels = example.labels.to(device)
    return functional.cross_entropy(logits.float(), labels, ignore_index=IGNORE_INDEX)


def _build_parameter_groups(model: Any) -> list[dict[str, Any]]:
    """Return one group for the encoder and cross-attention, and one for the rest of the decoder."""
    acoustic_parameters: list[Tensor] = []
    text_parameters: list[Tensor] = []
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            (acoustic_parameters if "encoder" in name else text_parameters).append(parameter)
    peak_rate = LEARNING_RATE * REFERENCE_MODEL_WIDTH / model.config.d_model
    return [
        {"params": acoustic_parameters, "peak_lr": peak_rate},
        {"params": text_parameters, "peak_lr": peak_rate * TEXT_LEARNING_RATE_SCALE},
    ]


def _iter_examples(
    checkpoint: Path,
    model_config: Any,
    utterances: Sequence[Utterance],
    config: FinetuningConfig,
    seed: int,
) -> Iterator[WhisperExample]:
    """Yield examples endlessly, epoch after epoch."""
    tokenizer, rng = WhisperTokenizer.from_pretrained(checkpoint), Random(seed)
    while True:
        for chunk in iter_epoch_chunks(utterances, rng):
            samples = torch.from_numpy(chunk.samples)
            samples = functional.pad(samples, (0, INPUT_SECONDS * SAMPLE_RATE - len(samples)))
            prompt_ids, target_ids = _tokenize_chunk(tokenizer, chunk, config, rng)
            token_ids = [*prompt_ids, *target_ids][: model_config.max_target_positions + 1]
            labels = [IGNORE_INDEX] * (len(prompt_ids) - 1) + token_ids[len(prompt_ids) :]
            yield WhisperExample(
                compute_log_mels(samples, model_config.num_mel_bins)[None],
                torch.tensor([token_ids[:-1]]),
                torch.tensor(labels),
            )


def _tokenize_chunk(
    tokenizer: Any, chunk: TrainingChunk, config: FinetuningConfig, rng: Random
) -> tuple[list[int], list[int]]:
    """Return the token ids of the prompt and of the target, with random hotwords and timestamps."""

    def encode_special(*names: str) -> list[int]:
        return [tokenizer.convert_tokens_to_ids(f"<|{name}|>") for name in names]

    def encode_text(text: str) -> list[int]:
        return list(
            tokenizer.encode(" " + text, add_special_tokens=False, split_special_tokens=True)
        )

    [no_timestamps_id] = encode_special("notimestamps")

    def encode_timestamp(seconds: float) -> int:
        return no_timestamps_id + 1 + round(seconds / TIMESTAMP_RESOLUTION_SECONDS)

    prompt_ids = encode_special("startoftranscript", config.language, "transcribe")
    if config.hotwords and rng.random() < PROMPT_PROBABILITY:
        previous_text_ids = encode_text(build_prompt(config.hotwords))
        prompt_ids = [*encode_special("startofprev"), *previous_text_ids, *prompt_ids]
    has_timestamps = rng.random() < TIMESTAMP_PROBABILITY
    if not has_timestamps:
        prompt_ids.append(no_timestamps_id)
    target_ids = []
    for start, end, text in chunk.segments:
        if has_timestamps:
            target_ids += [encode_timestamp(start), *encode_text(text), encode_timestamp(end)]
        else:
            target_ids += encode_text(text)
    return prompt_ids, [*target_ids, *encode_special("endoftext")]
