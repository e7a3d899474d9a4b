"""Gives a recording a video copy without running its job."""

from functools import partial

from audio.video.chunks import Chunk, encode_chunk
from audio.video.parts import write_part
from transcribe.core.storage import file_storage
from transcribe.video.models import VideoCopy


def seed_video(recording):
    """Store one black frame as chunk 0."""
    copy = VideoCopy.objects.create(recording=recording, state=VideoCopy.State.READY, part_count=1)
    chunks = [Chunk(encode_chunk([None]), [None])]
    file_storage.write_entry(copy.get_part_name(0), partial(write_part, chunks))
