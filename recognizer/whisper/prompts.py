"""The text prompt that biases Whisper toward a collection's names."""

from collections.abc import Sequence
from itertools import accumulate

# In UTF-8. The prompt's tokens reduce the number that the decoder can generate.
MAX_PROMPT_BYTES = 200


def build_prompt(hotwords: Sequence[str]) -> str:
    """Return the first hotwords that fit, as a sentence that Whisper treats as previous text."""
    cumulative_bytes = accumulate(len(hotword.encode()) + len(", ") for hotword in hotwords)
    hotword_count = sum(size <= MAX_PROMPT_BYTES for size in cumulative_bytes)
    return f"{', '.join(hotwords[:hotword_count])}." if hotword_count else ""
