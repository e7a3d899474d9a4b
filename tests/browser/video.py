"""The demo recording as a video whose pictures show their own time."""

import numpy as np

from benchmarks.harness.waiting import wait_until
from tests.audio.video.media import encode_video, read_time
from transcribe.core.storage import file_storage
from transcribe.corpus.storage import get_storage_prefix
from transcribe.video.models import VideoCopy

# Returns the audio's time and the rows of the picture on screen, or null if none is shown.
READ_PICTURE_SCRIPT = """() => {
    const [audio, video] = ["audio", "video"].map((tag) => document.querySelector(tag));
    if (getComputedStyle(video).opacity === "0" || video.readyState < 2) return null;
    const context = Object.assign(document.createElement("canvas"), {width: 128, height: 8})
        .getContext("2d");
    const time = audio.currentTime;
    context.drawImage(video, 0, 0, 128, 8);
    return [time, [...context.getImageData(0, 0, 128, 8).data.filter((_, i) => i % 4 === 1)]];
}"""


def parse_picture(result):
    """Return the audio's time and the picture's, from the result of `READ_PICTURE_SCRIPT`."""
    return result and (result[0], read_time(np.reshape(result[1], (8, 128))))


def add_video(recording):
    """Replace the original of the demo `recording` with a video, and wait for its copy."""
    recording.original = f"{get_storage_prefix(recording)}/original.mp4"
    recording.save(update_fields=["original"])
    file_storage.write_entry(
        recording.original,
        lambda path: encode_video(path, recording.duration, frame_rate=15),
    )
    VideoCopy.objects.create(recording=recording, state=VideoCopy.State.PREPARING)
    wait_until(lambda: VideoCopy.objects.get(pk=recording.pk).state == VideoCopy.State.READY, 120)
