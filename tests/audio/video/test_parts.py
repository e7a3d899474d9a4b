"""The video copy shows each picture at its time in the playback copy, and no restricted one."""

import io
import random
from fractions import Fraction

import av
import numpy as np
import pytest

from audio.exceptions import AudioError
from audio.video import parts
from audio.video.chunks import FRAME_RATE, redact_chunk
from audio.video.source import has_video_track
from tests.audio.media import (
    SAMPLE_RATE,
    decode_file,
    encode_media,
    find_click_time,
    generate_clicks,
)
from tests.audio.video.media import encode_video, read_chunk_times

TOLERANCE_SECONDS = 0.1


def transcode_chunks(path, first_part_index=0):
    duration = len(decode_file(path)) / SAMPLE_RATE
    transcoded = parts.transcode_parts(path, duration, first_part_index, lambda _: None)
    return [chunk for part in transcoded for chunk in part]


def read_times(chunks, spans=()):
    return [
        times
        for index, chunk in enumerate(chunks)
        for times in read_chunk_times(redact_chunk(chunk, index, spans), index)
    ]


def get_picture_at(times, time):
    return times[round(time * FRAME_RATE)][1]


@pytest.mark.parametrize(
    ("name", "codecs", "frame_rate"),
    [
        ("a.mp4", ("libx264", "aac"), 25),
        ("a.mov", ("libx264", "aac"), 50),
        ("a.webm", ("libvpx", "libopus"), 25),
        ("a.avi", ("mpeg4", "pcm_s16le"), 25),
        ("a.mkv", ("libx264", "flac"), 10),
    ],
)
def test_each_frame_shows_its_time(tmp_path, name, codecs, frame_rate):
    path = encode_video(tmp_path / name, 9, codecs=codecs, frame_rate=frame_rate)
    times = read_times(transcode_chunks(path))
    assert [time for time, _ in times] == pytest.approx(np.arange(150) / FRAME_RATE)
    for time, picture_time in times[: 9 * FRAME_RATE]:
        assert picture_time == pytest.approx(time, abs=TOLERANCE_SECONDS)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("late-audio.mkv", {"audio_start": 2}),
        ("late-video.mkv", {"frame_times": np.arange(50, 200) / 25}),
        ("late-file.ts", {"get_timestamp": lambda time: time + 5000}),
        ("filled-gap.mkv", {"get_timestamp": lambda time: time + 3 * (time > 3)}),
        ("closed-gap.ts", {"get_timestamp": lambda time: time + 1 + 60 * (time > 3)}),
    ],
)
def test_picture_coincides_with_its_sound(tmp_path, name, options):
    samples = generate_clicks(8, [5])
    path = encode_video(tmp_path / name, 8, samples=samples, **options)
    click_time = decode_file(path).argmax() / SAMPLE_RATE
    picture_time = get_picture_at(read_times(transcode_chunks(path)), click_time)
    assert picture_time == pytest.approx(5 + options.get("audio_start", 0), abs=TOLERANCE_SECONDS)


def test_concatenated_broadcasts_stay_in_step(tmp_path):
    broadcasts = [
        encode_video(tmp_path / f"{seconds}.ts", seconds, samples=generate_clicks(seconds, [time]))
        for seconds, time in [(4, 1), (8, 6)]
    ]
    path = tmp_path / "both.ts"
    path.write_bytes(b"".join(broadcast.read_bytes() for broadcast in broadcasts))
    samples, times = decode_file(path), read_times(transcode_chunks(path))
    for playback_time, expected in [(1.1, 1), (10.2, 6)]:
        picture_time = get_picture_at(times, find_click_time(samples, playback_time))
        assert picture_time == pytest.approx(expected, abs=TOLERANCE_SECONDS)


def test_video_is_black_before_its_first_frame_and_still_in_a_gap(tmp_path):
    frame_times = [*np.arange(25, 51) / 25, *np.arange(175, 200) / 25]
    path = encode_video(tmp_path / "a.mkv", 8, frame_times=frame_times)
    times = read_times(transcode_chunks(path))
    assert [get_picture_at(times, time) for time in (0.5, 3, 6.5)] == [None, 2, 2]


@pytest.mark.parametrize("rotation", [90, 180, -90])
def test_rotated_video_is_upright(tmp_path, rotation):
    path = encode_video(tmp_path / "a.mov", 2, rotation=rotation)
    times = read_times(transcode_chunks(path))
    assert get_picture_at(times, 1) == pytest.approx(1, abs=TOLERANCE_SECONDS)


def test_anamorphic_video_gets_square_pixels(tmp_path):
    path = encode_video(tmp_path / "a.mp4", 2, sample_aspect_ratio=Fraction(3, 2))
    with av.open(io.BytesIO(transcode_chunks(path)[0].data)) as container:
        track = container.streams.video[0]
        assert (track.cctx.width, track.cctx.height) == (192, 64)
        assert track.cctx.profile == "Constrained Baseline"
        assert not container.streams.audio


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "libmp3lame"), ("a.mp4", "aac")])
def test_cover_art_is_not_video(tmp_path, name, codec):
    path = encode_media(tmp_path / name, generate_clicks(2, [1]), codec, video_codec="png")
    with av.open(str(path)) as container:
        assert container.streams.video
    assert not has_video_track(path)


def test_resumed_work_gives_the_same_pictures(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_CHUNK_COUNT", 1)
    path = encode_video(tmp_path / "a.mp4", 14)
    assert transcode_chunks(path, first_part_index=1) == transcode_chunks(path)[1:]


def test_undecodable_video_is_reported(tmp_path):
    path = encode_video(tmp_path / "a.mkv", 2)
    path.write_bytes(path.read_bytes().replace(b"V_MPEG4/ISO/AVC", b"V_MPEG4/ISO/XYZ"))
    assert has_video_track(path)
    with pytest.raises(AudioError, match="The video track is damaged"):
        transcode_chunks(path)


def test_no_restricted_picture_remains_even_if_it_is_repeated_later(tmp_path):
    frame_times = [*np.arange(76) / 25, *np.arange(200, 300) / 25]
    chunks = transcode_chunks(encode_video(tmp_path / "a.mkv", 14, frame_times=frame_times))
    rng = random.Random(0)
    starts = [0, 2.9, 4.9, 11.5, *(rng.uniform(0, 13) for _ in range(6))]
    for start, end in ((start, start + rng.uniform(0.5, 3)) for start in starts):
        for (time, picture_time), (_, original) in zip(
            read_times(chunks, [(start, end)]), read_times(chunks), strict=True
        ):
            if start <= time <= end or start <= original <= end:
                assert picture_time is None
            elif all(not start - 0.5 < value < end + 0.5 for value in (time, original)):
                assert picture_time == original
