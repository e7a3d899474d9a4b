"""The transducer's decoder and joint network, which score tokens against the encoder's frames."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

from aligner.array_types import Float32Array
from aligner.pretrained import (
    CONFIG_FILENAME,
    TOKENIZER_FILENAME,
    WEIGHTS_FILENAME,
    fetch_model_file,
)
from aligner.quantization import QuantizedMatrix
from aligner.softmax import compute_log_softmax

TRANSDUCER_KEY_PREFIXES = ("decoder.", "joint.")
# SentencePiece's replacement for the space before a word.
WORD_START_MARKER = "▁"


class DecoderState(NamedTuple):
    """The decoder's state after a sequence of tokens."""

    # Shape (width,).
    output: Float32Array
    # Shape (layer_count, width).
    hidden: Float32Array
    cell: Float32Array


class Transducer:
    def __init__(self, model_name: str, adapted_weights_path: Path | None = None) -> None:
        """The tensors in `adapted_weights_path` replace the pretrained ones of the same name."""
        config = json.loads(fetch_model_file(model_name, CONFIG_FILENAME).read_bytes())
        self.blank_id: int = config["blank_token_id"]
        # In frames.
        self.durations: tuple[int, ...] = tuple(config["durations"])
        # The text of each token id, with a leading space if the token starts a word.
        self.subwords = _load_subwords(model_name, config["vocab_size"])
        weights = load_transducer_weights(fetch_model_file(model_name, WEIGHTS_FILENAME))
        if adapted_weights_path:
            weights |= load_transducer_weights(adapted_weights_path)
        self._embeddings = weights["decoder.embedding.weight"]
        self._lstm_layers = [
            QuantizedMatrix(
                np.hstack(_get_lstm_tensors(weights, "weight", index)),
                np.add(*_get_lstm_tensors(weights, "bias", index)),
            )
            for index in range(config["num_decoder_layers"])
        ]
        self._projector, self._joint = (
            QuantizedMatrix(weights[f"{name}.weight"], weights[f"{name}.bias"])
            for name in ("decoder.decoder_projector", "joint.head")
        )
        zeros = np.zeros((len(self._lstm_layers), config["decoder_hidden_size"]), np.float32)
        empty_state = DecoderState(zeros[0], zeros, zeros)
        [self.initial_state] = self.advance_states([empty_state], [self.blank_id])

    def advance_states(
        self, states: Sequence[DecoderState], token_ids: Sequence[int]
    ) -> list[DecoderState]:
        """Return each of `states` after the corresponding token, computed as one batch."""
        outputs = self._embeddings[list(token_ids)]
        hidden = np.stack([state.hidden for state in states])
        cell = np.stack([state.cell for state in states])
        for index, layer in enumerate(self._lstm_layers):
            gates = layer.project_rows(np.hstack([outputs, hidden[:, index]]))
            gates = gates.reshape(len(states), 4, -1).swapaxes(0, 1)
            input_gate, forget_gate, _, output_gate = 0.5 + 0.5 * np.tanh(0.5 * gates)
            cell[:, index] = forget_gate * cell[:, index] + input_gate * np.tanh(gates[2])
            hidden[:, index] = outputs = output_gate * np.tanh(cell[:, index])
        outputs = self._projector.project_rows(outputs)
        return list(map(DecoderState, outputs, hidden, cell, strict=True))

    def compute_log_probs(
        self, frames: Float32Array, decoder_outputs: Float32Array
    ) -> tuple[Float32Array, Float32Array]:
        """Return shapes (row_count, token_count) and (row_count, duration_count).

        The inputs are broadcast against each other, to shape (row_count, width).
        """
        logits = self._joint.project_rows(np.maximum(frames + decoder_outputs, 0))
        token_count = len(self.subwords)
        return compute_log_softmax(logits[:, :token_count]), compute_log_softmax(
            logits[:, token_count:]
        )


@lru_cache(2)
def load_transducer(model_name: str, adapted_weights_path: Path | None = None) -> Transducer:
    return Transducer(model_name, adapted_weights_path)


def load_transducer_weights(path: Path) -> dict[str, Float32Array]:
    """Return the decoder's and the joint network's tensors from a safetensors file."""
    with safe_open(path, "np") as checkpoint:
        keys = checkpoint.keys()
        return {
            key: checkpoint.get_tensor(key).astype(np.float32)
            for key in keys
            if key.startswith(TRANSDUCER_KEY_PREFIXES)
        }


def _get_lstm_tensors(
    weights: dict[str, Float32Array], kind: str, layer_index: int
) -> list[Float32Array]:
    return [weights[f"decoder.lstm.{kind}_{source}_l{layer_index}"] for source in ("ih", "hh")]


def _load_subwords(model_name: str, token_count: int) -> list[str]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(fetch_model_file(model_name, TOKENIZER_FILENAME)))
    tokens = map(tokenizer.id_to_token, range(token_count))
    return [(token or "").replace(WORD_START_MARKER, " ") for token in tokens]
