import re
from types import SimpleNamespace

import numpy as np
import pytest

from aligner.acoustic.emissions import Emissions
from aligner.frames import FRAMES_PER_SECOND
from tests.recognizer.synthetic_emissions import FRAMES_PER_PHONE, synthesize_log_probs
from timedtext.records import Word

PAUSE_TEXT = ""
PAUSE_REPEAT_COUNT = 10


@pytest.fixture
def synthesize_draft(czech_lexicon):
    """A function that returns draft sentences and their emissions.

    In its texts, `{draft|spoken}` is a run of doubtful draft words over other speech.
    """

    def build_draft(*texts, is_cached=True):
        sentences, blocks = [], []
        for text in texts:
            blocks += [synthesize_log_probs(czech_lexicon, PAUSE_TEXT)] * PAUSE_REPEAT_COUNT
            words = []
            for draft, spoken, plain in re.findall(r"\{(.*?)\|(.*?)\}|(\S+)", text):
                start = sum(map(len, blocks)) / FRAMES_PER_SECOND
                blocks.append(
                    synthesize_log_probs(czech_lexicon, spoken or plain)[:-FRAMES_PER_PHONE]
                )
                occurrences = (draft or plain).split()
                times = (
                    start
                    + np.linspace(0, len(blocks[-1]), len(occurrences) + 1) / FRAMES_PER_SECOND
                )
                words += [
                    Word(occurrence, *times[index : index + 2], confidence=0.95 if plain else 0.3)
                    for index, occurrence in enumerate(occurrences)
                ]
            sentences.append(words)
        log_probs = np.concatenate(blocks)
        source = SimpleNamespace(
            model=SimpleNamespace(inventory=czech_lexicon.language.inventory, transducer=""),
            get_emissions=lambda start, end: Emissions(log_probs[start:end], None),
            get_transducer_output=lambda start, end: None,
            has_missing_blocks=lambda start, end: not is_cached,
        )
        if not is_cached:
            del source.get_emissions
        return sentences, source

    return build_draft
