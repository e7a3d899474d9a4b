"""The playback copy: mono AAC in MP4, whose index gives browsers and the aligner exact seeks."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import av

from audio.decode import SAMPLE_RATE, decode_audio
from audio.exceptions import AudioError
from audio.peaks import PeakMeter
from audio.resampling import build_audio_frame
from audio.types import ProgressCallback

PLAYBACK_SUFFIX = ".m4a"
PLAYBACK_MEDIA_TYPE = "audio/mp4"
PLAYBACK_SAMPLE_RATE = 2 * SAMPLE_RATE
BITS_PER_SECOND = 64_000
# Perceptual noise substitution is disabled because it decodes differently after each seek.
ENCODER_OPTIONS = {"aac_coder": "fast", "aac_pns": "0"}
# The edit list, which hides the encoder delay, is expressed in the movie's time scale.
MUXER_OPTIONS = {"movflags": "+faststart", "movie_timescale": str(PLAYBACK_SAMPLE_RATE)}


@dataclass(frozen=True, slots=True)
class PlaybackInfo:
    # In seconds.
    duration: float
    peaks: bytes


def create_playback_copy(
    source: Path, target: Path, progress: ProgressCallback = lambda _: None
) -> PlaybackInfo:
    """Transcode `source` in one pass, and create `target` atomically."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".partial-") as temp_directory:
        temp_path = Path(temp_directory).absolute() / f"copy{PLAYBACK_SUFFIX}"
        playback_info = _encode_playback_copy(source, temp_path, progress)
        progress(1.0)
        temp_path.replace(target)
    return playback_info


def _encode_playback_copy(source: Path, target: Path, progress: ProgressCallback) -> PlaybackInfo:
    peak_meter = PeakMeter(PLAYBACK_SAMPLE_RATE)
    sample_count = 0
    with av.open(str(target), "w", format="mp4", container_options=MUXER_OPTIONS) as output:
        track = output.add_stream("aac", PLAYBACK_SAMPLE_RATE, ENCODER_OPTIONS, layout="mono")
        track.cctx.bit_rate = BITS_PER_SECOND
        for block in decode_audio(source, PLAYBACK_SAMPLE_RATE, progress):
            peak_meter.add_block(block)
            frame = build_audio_frame(block, PLAYBACK_SAMPLE_RATE)
            frame.pts = sample_count
            sample_count += len(block)
            output.mux(track.encode(frame))
        if not sample_count:
            raise AudioError("The sound track is empty.")
        output.mux(track.encode(None))
    return PlaybackInfo(sample_count / PLAYBACK_SAMPLE_RATE, peak_meter.get_peaks())
