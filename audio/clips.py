"""Export of a time range of a recording as a WAV file."""

import io
import wave

import numpy as np

from audio.decode import SAMPLE_RATE
from audio.source import AudioSource


def encode_wav_clip(source: AudioSource, start: float, end: float) -> bytes:
    """Return `start` to `end` (seconds, clamped to the recording) as a 16-bit mono WAV file."""
    samples = source.read(max(start, 0.0), min(end, source.duration))
    pcm = (samples * 32768).round().clip(-32768, 32767).astype(np.int16)
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, pcm.itemsize, SAMPLE_RATE, len(pcm), "NONE", "not compressed"))
        file.writeframes(pcm.tobytes())
    return buffer.getvalue()
