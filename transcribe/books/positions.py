"""Arrays of positions as text, which every database and a backup can hold."""

import base64
from collections.abc import Sequence

import numpy as np

from transcribe.search.text.matching import Positions

STORED_DTYPE = "<u4"


def encode_positions(positions: Sequence[int]) -> str:
    return base64.b64encode(np.asarray(positions, STORED_DTYPE).tobytes()).decode()


def decode_positions(text: str) -> Positions:
    return np.frombuffer(base64.b64decode(text), STORED_DTYPE).astype(np.int64)
