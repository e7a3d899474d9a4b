"""The transducer's n-best list for the audio of one draft word, from its cached frames."""

import math
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from aligner.acoustic.emissions import EmissionSource
from aligner.frames import round_to_frame
from aligner.transducer.greedy import extract_words
from aligner.transducer.network import Transducer, load_transducer
from aligner.transducer.output import FRAME_SECONDS, TransducerOutput
from recognizer.parakeet.beam_search import BeamSearch
from recognizer.parakeet.biasing import TokenBias
from recognizer.parakeet.languages import ALPHABETS, get_parakeet_code
from recognizer.rescoring.candidates import Candidate
from timedtext.records import Word
from timedtext.tokenizer import to_wordform, tokenize

BEAM_SIZE, BEAM_WIDTH_NATS = 10, 8.0
MAX_HYPOTHESIS_COUNT = 20
HISTORY_TOKEN_COUNT = 8
# The output is read this far to each side of the word, for the history and for whole words.
CONTEXT_SECONDS = 3.0
# A greedy word is decoded again if it shares this fraction of the shorter one with the draft word.
MIN_OVERLAP_FRACTION = 0.4
# Up to this many frames of a pause are decoded on each side.
PADDING_FRAMES = 3


class NBestList(NamedTuple):
    # The decoded words, in seconds. They may cover more than the draft word.
    start: float
    end: float
    # By wordforms, in nats relative to the best hypothesis. The best is first.
    log_probs: dict[Candidate, float]


def decode_n_best(word: Word, source: EmissionSource, language_code: str) -> NBestList | None:
    """Return None if the model has no transducer."""
    code = get_parakeet_code(language_code)
    output = source.get_transducer_output(
        round_to_frame(word.start - CONTEXT_SECONDS), round_to_frame(word.end + CONTEXT_SECONDS)
    )
    if output is None or code is None:
        return None
    transducer = load_transducer(source.model.transducer)
    start_frame, end_frame = _find_word_frames(transducer, output, word)
    start, end = (output.start + frame * FRAME_SECONDS for frame in (start_frame, end_frame))
    tokens = output.tokens
    history, later_tokens = (
        tokens[tokens["frame"] < start_frame],
        tokens[tokens["frame"] >= end_frame],
    )
    history_end = max(history["frame"] + history["frame_count"].clip(min=1), default=0)
    frames = output.frames[
        min(max(history_end, start_frame - PADDING_FRAMES), start_frame) : min(
            [end_frame + PADDING_FRAMES, *later_tokens["frame"][:1]]
        )
    ]
    state = transducer.initial_state
    for token_id in history["id"][-HISTORY_TOKEN_COUNT:].tolist():
        [state] = transducer.advance_states([state], [token_id])
    bias = _build_alphabet_bias(transducer, code)
    search = BeamSearch(
        transducer, bias, frames.astype(np.float32), state, BEAM_SIZE, BEAM_WIDTH_NATS
    )
    scores = defaultdict[Candidate, float](lambda: -math.inf)
    for hypothesis in search.find_hypotheses():
        text = "".join(transducer.subwords[token_id] for token_id in hypothesis.token_ids)
        # Without a leading space, the letters would continue the previous word.
        if not text[:1].isalnum() and (
            forms := tuple(filter(None, map(to_wordform, tokenize(text))))
        ):
            scores[forms] = float(np.logaddexp(scores[forms], hypothesis.score))
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:MAX_HYPOTHESIS_COUNT]
    return NBestList(start, end, {forms: scores[forms] - scores[best[0]] for forms in best})


def _find_word_frames(
    transducer: Transducer, output: TransducerOutput, word: Word
) -> tuple[int, int]:
    """Return the frames of the greedy words that overlap `word`, or else those of `word` itself."""
    overlapping = [
        other
        for other in extract_words(transducer, output)
        if min(other.end, word.end) - max(other.start, word.start)
        >= MIN_OVERLAP_FRACTION * min(other.end - other.start, word.end - word.start)
    ]
    if not overlapping:
        start_frame, end_frame = (
            max(round((time - output.start) / FRAME_SECONDS), 0) for time in (word.start, word.end)
        )
        return start_frame, end_frame
    # A word's first token may be a bare space, which comes before its `start_frame`.
    return int(output.tokens["frame"][overlapping[0].token_index]), overlapping[-1].end_frame


@lru_cache(4)
def _build_alphabet_bias(transducer: Transducer, parakeet_code: str) -> TokenBias:
    return TokenBias(transducer.subwords, transducer.blank_id, ALPHABETS[parakeet_code])
