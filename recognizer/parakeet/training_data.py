"""Turns manual utterances into the encoder's frames and a transducer path through them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from random import Random
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from aligner.acoustic.blocks import Block
from aligner.array_types import Int64Array
from aligner.frames import BLOCK_SECONDS, count_frames, get_block_indices, round_to_frame
from aligner.pretrained import TOKENIZER_FILENAME, fetch_model_file
from aligner.transducer.greedy import decode_window, extract_words
from aligner.transducer.network import load_transducer
from aligner.transducer.output import FRAME_SECONDS, TransducerOutput, concatenate_outputs
from audio.source import AudioSource
from audio.types import ProgressCallback
from lexicon.verbalization import is_written_out
from recognizer.dataset import Utterance, get_spoken_form
from recognizer.parakeet.forced_alignment import TargetToken, find_forced_path
from scoring.diff import find_matches
from timedtext.spans import get_midpoint
from timedtext.tokenizer import to_wordform, tokenize

# Training uses a sample of at most this many blocks, which last two hours.
MAX_BLOCK_COUNT = 2 * 3600 // BLOCK_SECONDS
# The audio that is included on each side of an utterance, unless it has other words.
PADDING_SECONDS = 0.6
# How far from its word's aligned span a token may be emitted.
TOKEN_TOLERANCE_SECONDS = 0.4
HISTORY_TOKEN_COUNT = 4


class TrainingExample(NamedTuple):
    # Shape (token_count,): the decoder's inputs, which are the blank, the history and the targets.
    input_ids: Int64Array
    # Shape (step_count, width), in float16: the frame at each step of the path.
    frames: np.ndarray
    # Shape (step_count,): each step's index in `input_ids`, and its two labels.
    input_indices: Int64Array
    token_ids: Int64Array
    duration_indices: Int64Array


def build_training_examples(
    model_name: str, utterances: Sequence[Utterance], progress: ProgressCallback
) -> list[TrainingExample]:
    """Utterances of one recording must share their `audio`, so that a block is decoded once."""
    builder, examples = _ExampleBuilder(model_name), []
    sample = _sample_utterances([item for item in utterances if _is_spelled_out(item)])
    for completed_count, utterance in enumerate(sample, 1):
        if example := builder.build_example(utterance):
            examples.append(example)
        progress(completed_count / len(sample))
    return examples


def _is_spelled_out(utterance: Utterance) -> bool:
    wordforms = list(map(to_wordform, tokenize(utterance.text)))
    return bool(wordforms) and all(map(is_written_out, wordforms))


def _sample_utterances(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Sample whole blocks, because a block that is missing from the cache must be encoded."""
    groups: defaultdict[tuple[AudioSource, float], list[Utterance]] = defaultdict(list)
    for utterance in utterances:
        groups[utterance.audio, utterance.start // BLOCK_SECONDS].append(utterance)
    keys = set(Random(0).sample(list(groups), min(len(groups), MAX_BLOCK_COUNT)))
    return list(chain.from_iterable(group for key, group in groups.items() if key in keys))


class _ExampleBuilder:
    def __init__(self, model_name: str) -> None:
        self._model_name = model_name
        self._transducer = load_transducer(model_name)
        self._tokenizer = Tokenizer.from_file(str(fetch_model_file(model_name, TOKENIZER_FILENAME)))
        self._get_block_output = lru_cache(4)(self._decode_block)

    def build_example(self, utterance: Utterance) -> TrainingExample | None:
        """Return None if the text has no path through the audio."""
        start, end = utterance.start - PADDING_SECONDS, utterance.end + PADDING_SECONDS
        end_frame = min(round_to_frame(end), count_frames(utterance.audio.duration))
        indices = get_block_indices(round_to_frame(start), end_frame)
        output = concatenate_outputs(
            [self._get_block_output(Block(utterance.audio, index)) for index in indices]
        )
        history, own_words, following = self._split_hypothesis(output, utterance)
        history_ends = (history["frame"] + history["frame_count"]).tolist()
        first_frame = max([round((start - output.start) / FRAME_SECONDS), 0, *history_ends])
        last_frame = min(
            [round((end - output.start) / FRAME_SECONDS), *following["frame"].tolist()]
        )
        frames = output.frames[first_frame:last_frame]
        start_time = output.start + first_frame * FRAME_SECONDS
        targets = list(self._iter_targets(utterance, own_words, start_time))

        history_ids = history["id"][-HISTORY_TOKEN_COUNT:].tolist()
        state = self._transducer.initial_state
        for token_id in history_ids:
            [state] = self._transducer.advance_states([state], [token_id])
        path = find_forced_path(self._transducer, frames.astype(np.float32), state, targets)
        if not path:
            return None
        frame_indices, token_counts, token_ids, duration_indices = np.array(path).T
        input_ids = [self._transducer.blank_id, *history_ids, *(item.token_id for item in targets)]
        return TrainingExample(
            np.array(input_ids),
            frames[frame_indices],
            token_counts + len(history_ids),
            token_ids,
            duration_indices,
        )

    def _decode_block(self, block: Block) -> TransducerOutput:
        return decode_window(
            self._model_name, block.read_window(), block.window[0]
        ).remove_margins()

    def _split_hypothesis(
        self, output: TransducerOutput, utterance: Utterance
    ) -> tuple[np.ndarray, list[tuple[str, list[int]]], np.ndarray]:
        """Return the tokens before `utterance`, its wordforms with token ids, and those after."""
        words = extract_words(self._transducer, output)
        bounds = [*(word.token_index for word in words), len(output.tokens)]
        first_index = sum(word.end <= utterance.start for word in words)
        end_index = max(sum(get_midpoint(word) <= utterance.end for word in words), first_index)
        own_words = [
            (to_wordform(word.text), output.tokens["id"][start:end].tolist())
            for word, (start, end) in zip(words, pairwise(bounds), strict=True)
        ][first_index:end_index]
        return output.tokens[: bounds[first_index]], own_words, output.tokens[bounds[end_index] :]

    def _iter_targets(
        self, utterance: Utterance, hypothesis: Sequence[tuple[str, list[int]]], start_time: float
    ) -> Iterator[TargetToken]:
        """Yield the utterance's tokens, with frame bounds counted from `start_time`.

        A correctly recognized word keeps the hypothesis's tokens, so that a transcript without case
        or punctuation does not train the model to omit them.
        """
        texts = list(map(get_spoken_form, utterance.words))
        matches = dict(
            find_matches(list(map(to_wordform, texts)), [form for form, _ in hypothesis])
        )
        for index, (word, text) in enumerate(zip(utterance.words, texts, strict=True)):
            if index in matches:
                token_ids = hypothesis[matches[index]][1]
            else:
                token_ids = self._tokenizer.encode(text, add_special_tokens=False).ids
            start_frame = round((word.start - TOKEN_TOLERANCE_SECONDS - start_time) / FRAME_SECONDS)
            end_frame = round((word.end + TOKEN_TOLERANCE_SECONDS - start_time) / FRAME_SECONDS)
            for token_id in token_ids:
                if not self._transducer.subwords[token_id].startswith("<"):
                    yield TargetToken(token_id, start_frame, end_frame)
