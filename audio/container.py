"""Opens untrusted media so that FFmpeg can read that one file and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import av
from av.audio.stream import AudioStream
from av.container import InputContainer

from audio.exceptions import AudioError

# These formats reference other files or URLs, or synthesize audio from a script.
INDIRECT_FORMATS = {"concat", "dash", "hls", "image2", "imf", "rtp", "rtsp", "sap", "sbg", "sdp"}


@cache
def _get_confinement_options() -> dict[str, str]:
    # The input is passed as a file object, so FFmpeg needs no protocol.
    return {
        "protocol_whitelist": "none",
        "format_whitelist": ",".join(sorted(av.formats_available - INDIRECT_FORMATS)),
    }


@contextmanager
def open_track(
    path: Path, track_index: int | None = None
) -> Iterator[tuple[InputContainer, AudioStream]]:
    """Yield the container of the media file at `path`, and one of its audio tracks.

    `track_index` counts audio tracks from 0. None selects the one that a player would play.
    """
    with open_container(path) as container:
        streams = container.streams
        track = streams.best("audio") if track_index is None else streams.audio[track_index]
        if not isinstance(track, AudioStream) or track.codec_context is None:
            raise AudioError("The sound track is damaged, or in a codec that FFmpeg lacks.")
        yield container, track


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    """Open the media file at `path`, which must have an audio track."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise AudioError("The file cannot be opened: %(cause)s.", cause=error.strerror) from error
    with file:
        if not file.peek(1):
            raise AudioError("The file is empty.")
        try:
            container = av.open(file, "r", container_options=_get_confinement_options())
        except (av.FFmpegError, OSError) as error:
            raise AudioError(
                "The file is not audio or video, or it is damaged or cut short."
            ) from error
        with container:
            if not container.streams.audio:
                raise AudioError("The file has no sound track.")
            yield container
