"""Silences time ranges of a playback copy, with no re-encoding and no change in byte offsets."""

import math
import shutil
from collections.abc import Sequence
from pathlib import Path

import av

from audio.peaks import PEAKS_PER_SECOND
from audio.playback import PLAYBACK_SAMPLE_RATE

# A single-channel AAC frame with no bands. Decoders ignore zero padding after it.
SILENT_FRAME = bytes.fromhex("01182007")
FRAME_SAMPLES = 1024
# Word times are inexact, so this much is also silenced before and after each span.
REDACTION_MARGIN_SECONDS = 0.25

# (start, end) pairs, in seconds.
TimeSpans = Sequence[Sequence[float]]


def add_redaction_margin(spans: TimeSpans) -> list[tuple[float, float]]:
    return [
        (max(start - REDACTION_MARGIN_SECONDS, 0), end + REDACTION_MARGIN_SECONDS)
        for start, end in spans
    ]


def redact_playback_copy(source: Path, target: Path, spans: TimeSpans) -> None:
    """Copy the playback file `source` to `target`, with `spans` and their margins silenced."""
    shutil.copyfile(source, target)
    with (
        av.open(str(source.absolute()), "r", format="mp4") as container,
        target.open("r+b") as target_file,
    ):
        track = container.streams.audio[0]
        for start, end in add_redaction_margin(spans):
            # AAC frames overlap: each also encodes the first half of the next frame's audio.
            start_pts = math.floor(start * PLAYBACK_SAMPLE_RATE) - 2 * FRAME_SAMPLES
            end_pts = end * PLAYBACK_SAMPLE_RATE
            container.seek(start_pts, stream=track)
            for packet in container.demux(track):
                if packet.pts is None or packet.pos is None or packet.pts >= end_pts:
                    break
                if packet.pts > start_pts:
                    target_file.seek(packet.pos)
                    target_file.write(SILENT_FRAME.ljust(packet.size, b"\0"))


def redact_peaks(peaks: bytes, spans: TimeSpans) -> bytes:
    """Return `peaks` with zeros in `spans` and their margins."""
    redacted = bytearray(peaks)
    for start, end in add_redaction_margin(spans):
        indexes = slice(math.floor(start * PEAKS_PER_SECOND), math.ceil(end * PEAKS_PER_SECOND))
        redacted[indexes] = bytes(len(redacted[indexes]))
    return bytes(redacted)
