"""A stateless transducer whose frames hold their own probabilities."""

import numpy as np

from aligner.transducer.network import DecoderState

SUBWORDS = ["<blank>", " Ha", " Ho", "rper", "pper", " да", " da"]


class FakeTransducer:
    blank_id = 0
    durations = (0, 1, 2)
    initial_state = DecoderState(np.zeros(1), np.zeros(1), np.zeros(1))

    def advance_states(self, states, token_ids):
        return states

    def compute_log_probs(self, frames, decoder_outputs):
        log_probs = np.log(frames + decoder_outputs)
        return log_probs[:, : len(SUBWORDS)], log_probs[:, len(SUBWORDS) :]


def build_frame(probabilities, duration=1):
    tokens = [probabilities.get(subword, 1e-9) for subword in SUBWORDS]
    return tokens + [1.0 if count == duration else 1e-9 for count in FakeTransducer.durations]
