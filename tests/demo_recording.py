"""The demo recording: 149 s of English speech, with a reference transcript."""

from functools import cache
from pathlib import Path

import numpy as np

from audio.decode import decode_audio
from audio.source import InMemoryAudio

DEMO_DIRECTORY = Path(__file__).parents[1] / "transcribe" / "demo"
REFERENCE_PATH = DEMO_DIRECTORY / "talk.truth.vtt"


@cache
def load_demo_audio():
    return InMemoryAudio(np.concatenate(list(decode_audio(DEMO_DIRECTORY / "talk.opus"))))
