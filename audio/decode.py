"""Decodes any audio or video that FFmpeg supports into a stream of mono samples."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
from av.audio.frame import AudioFrame

from audio.exceptions import AudioError
from audio.gap_filling import PositionedFrame, decode_positioned_frames
from audio.resampling import ChannelMixer, concatenate_frames, resample_blocks
from audio.tracks import mix_tracks, select_tracks
from audio.types import ProgressCallback, Waveform

# In hertz. All models take audio at this rate.
SAMPLE_RATE = 16000
BLOCK_SECONDS = 1
# Resampling from a rate outside this range would use memory out of proportion to the file size.
MIN_SOURCE_SAMPLE_RATE, MAX_SOURCE_SAMPLE_RATE = 1000, 3_072_000


def decode_audio(
    path: Path, sample_rate: int = SAMPLE_RATE, progress: ProgressCallback = lambda _: None
) -> Iterator[Waveform]:
    """Yield the mix of the file's selected tracks in mono blocks, at `sample_rate` hertz."""
    first_index, *other_indices = select_tracks(path).indices
    tracks = [decode_track(path, index, sample_rate) for index in other_indices]
    yield from mix_tracks([decode_track(path, first_index, sample_rate, progress), *tracks])


def decode_track(
    path: Path,
    track_index: int | None,
    sample_rate: int = SAMPLE_RATE,
    progress: ProgressCallback = lambda _: None,
    channel_index: int | None = None,
) -> Iterator[Waveform]:
    """Yield one track in mono blocks of about one second. See `open_track` for `track_index`.

    The blocks hold the channel `channel_index`, or by default the mix of all channels.
    """
    all_frames = decode_positioned_frames(path, progress, track_index)
    for (source_rate, channel_count, _), frames in groupby(all_frames, _get_frame_format):
        if not MIN_SOURCE_SAMPLE_RATE <= source_rate <= MAX_SOURCE_SAMPLE_RATE:
            raise AudioError(
                "The file is damaged: it gives its sample rate as %(sample_rate)s Hz.",
                sample_rate=source_rate,
            )
        # The channel count can change within a stream.
        convert_to_mono = (
            ChannelMixer(channel_count).mix_to_mono
            if channel_index is None
            else itemgetter(min(channel_index, channel_count - 1))
        )
        blocks = _mix_into_blocks(frames, source_rate, convert_to_mono)
        yield from resample_blocks(blocks, source_rate, sample_rate)


def validate_audio_file(path: Path) -> None:
    """Raise `AudioError` unless the file starts with decodable audio."""
    if next(decode_track(path, None), None) is None:
        raise AudioError("The sound track is empty.")


def _get_frame_format(positioned_frame: PositionedFrame) -> tuple[int, int, str]:
    frame = positioned_frame.frame
    return frame.sample_rate, frame.layout.nb_channels, frame.format.name


def _mix_into_blocks(
    frames: Iterable[PositionedFrame],
    sample_rate: int,
    convert_to_mono: Callable[[Waveform], Waveform],
) -> Iterator[Waveform]:
    """Yield mono blocks from `frames`, which share one format, with zeros for their gaps."""
    block_size = BLOCK_SECONDS * sample_rate
    buffered_frames: list[AudioFrame] = []
    buffered_sample_count = 0
    for gap_seconds, frame in frames:
        if buffered_frames and (gap_seconds or buffered_sample_count >= block_size):
            yield convert_to_mono(concatenate_frames(buffered_frames))
            buffered_frames, buffered_sample_count = [], 0
        for remaining_count in range(round(gap_seconds * sample_rate), 0, -block_size):
            yield np.zeros(min(remaining_count, block_size), np.float32)
        buffered_frames.append(frame)
        buffered_sample_count += frame.samples
    yield convert_to_mono(concatenate_frames(buffered_frames))
