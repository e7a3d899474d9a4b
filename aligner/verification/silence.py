"""Finds words that are aligned with silence.

The error classifier cannot guarantee this: it exempts fillers and wildcards, a short word costs it
little, and the models can emit phones for audio that has no signal.
"""

from collections.abc import Sequence

import numpy as np

from aligner.acoustic.emissions import BLANK
from aligner.array_types import Float32Array
from aligner.frames import round_to_frame
from timedtext.records import Word
from timedtext.tokenizer import is_wildcard

# Audio has no signal below this level, which is about 3 steps of 16-bit audio, or this far below
# the loudest frame of its context, or within this margin of the context's noise floor.
MIN_SIGNAL_LEVEL_DB = -80.0
MAX_DYNAMIC_RANGE_DB = 55.0
NOISE_MARGIN_DB = 2.0
NOISE_FLOOR_PERCENTILE = 10
# Within wider margins, audio is either fluctuating noise or faint speech. It counts as noise if
# nothing louder lies within FAINT_CONTEXT_FRAMES, or if the model emits no phone.
FAINT_MARGIN_DB = 6.0
FAINT_CONTEXT_FRAMES = 15
BLANK_MARGIN_DB = 8.0
MIN_BLANK_PROBABILITY = 0.5
# Word boundaries are imprecise, so the audio this near to a word counts as part of it.
TOLERANCE_FRAMES = 1


def find_silent_words(
    words: Sequence[Word], levels: Float32Array, ctc_log_probs: Float32Array, frame_offset: int
) -> list[int]:
    """Return the indices of the `words` that lie over silence. A mark such as [pause] never does.

    `levels`, in decibels, and `ctc_log_probs` have one row per frame from `frame_offset` on.
    """
    if not len(levels):
        return []
    margins = levels - np.percentile(levels, NOISE_FLOOR_PERCENTILE)
    is_inaudible = levels < max(MIN_SIGNAL_LEVEL_DB, float(levels.max()) - MAX_DYNAMIC_RANGE_DB)
    is_faint = is_inaudible | (margins < FAINT_MARGIN_DB)
    is_blank = ctc_log_probs[:, BLANK] > np.log(MIN_BLANK_PROBABILITY)
    is_silent = is_inaudible | (margins < np.where(is_blank, BLANK_MARGIN_DB, NOISE_MARGIN_DB))

    def get_frames(word: Word, margin_frames: int) -> slice:
        start_frame = round_to_frame(word.start) - frame_offset - margin_frames
        return slice(max(start_frame, 0), round_to_frame(word.end) - frame_offset + margin_frames)

    def is_word_silent(word: Word) -> bool:
        return bool(
            is_silent[get_frames(word, TOLERANCE_FRAMES)].all()
            or is_faint[get_frames(word, FAINT_CONTEXT_FRAMES)].all()
        )

    return [index for index, word in enumerate(words) if _is_spoken(word) and is_word_silent(word)]


def _is_spoken(word: Word) -> bool:
    """Return False for marks and punctuation. A cut-off word is a wildcard too, but is spoken."""
    return not is_wildcard(word.occurrence) or word.wordform.endswith("-")
