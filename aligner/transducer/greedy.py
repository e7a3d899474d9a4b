"""The transducer's greedy decoding, which is the hypothesis that a typed text is compared with."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from aligner.array_types import Float32Array
from aligner.transducer.frames import compute_transducer_frames
from aligner.transducer.network import Transducer, load_transducer
from aligner.transducer.output import FRAME_SECONDS, TOKEN_DTYPE, TransducerOutput
from audio.types import Waveform

# Tokens of duration 0 could otherwise repeat forever.
MAX_TOKENS_PER_FRAME = 10


@dataclass(frozen=True, slots=True)
class HypothesisWord:
    text: str
    # The index of its first token in the output.
    token_index: int
    # The frames, and the lowest log-probability, of its tokens other than punctuation.
    start_frame: int
    end_frame: int
    log_prob: float
    # In seconds.
    start: float
    end: float

    @property
    def probability(self) -> float:
        return math.exp(self.log_prob)


def decode_window(model_name: str, samples: Waveform, start: float) -> TransducerOutput:
    """Decode `samples`, the first of which is at `start` seconds."""
    [frames] = compute_transducer_frames(model_name, [samples])
    return decode_frames(model_name, frames, start)


def decode_frames(model_name: str, frames: Float32Array, start: float) -> TransducerOutput:
    transducer = load_transducer(model_name)
    state, tokens = transducer.initial_state, []
    path_log_probs = np.zeros(len(frames), np.float32)
    frame = repeat_count = 0
    while frame < len(frames):
        [log_probs], [duration_log_probs] = transducer.compute_log_probs(
            frames[frame : frame + 1], state.output
        )
        token_id = int(log_probs.argmax())
        frame_count = transducer.durations[duration_log_probs.argmax()]
        path_log_probs[frame] += log_probs[token_id] + duration_log_probs.max()
        if token_id != transducer.blank_id:
            tokens.append((token_id, frame, frame_count, log_probs[token_id]))
            [state] = transducer.advance_states([state], [token_id])
        repeat_count += 1
        if frame_count or token_id == transducer.blank_id or repeat_count == MAX_TOKENS_PER_FRAME:
            frame, repeat_count = frame + max(frame_count, 1), 0
    return TransducerOutput(
        start, frames.astype(np.float16), path_log_probs, np.array(tokens, TOKEN_DTYPE)
    )


def extract_words(transducer: Transducer, output: TransducerOutput) -> list[HypothesisWord]:
    """Group the output's tokens into words, and omit those without a letter or digit."""
    subwords = [transducer.subwords[token_id] for token_id in output.tokens["id"].tolist()]
    subwords = ["" if subword.startswith("<") else subword for subword in subwords]
    starts = [index for index, subword in enumerate(subwords) if not index or subword[:1] == " "]
    tokens, words = output.tokens.tolist(), []
    for start_index, end_index in pairwise([*starts, len(subwords)]):
        indices = range(start_index, end_index)
        spoken = [tokens[index] for index in indices if any(map(str.isalnum, subwords[index]))]
        if spoken:
            _, frames, frame_counts, log_probs = zip(*spoken, strict=True)
            start_frame, end_frame = frames[0], frames[-1] + max(frame_counts[-1], 1)
            start, end = (output.start + n * FRAME_SECONDS for n in (start_frame, end_frame))
            text = "".join(subwords[start_index:end_index]).strip()
            words.append(
                HypothesisWord(
                    text, start_index, start_frame, end_frame, min(log_probs), start, end
                )
            )
    return words
