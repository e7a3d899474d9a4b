import random
import tracemalloc

import av
import numpy as np
import pytest

from audio import container, gap_filling
from audio.decode import SAMPLE_RATE, decode_audio, validate_audio_file
from audio.exceptions import AudioError
from tests.audio.media import (
    decode_file,
    encode_media,
    find_click_time,
    generate_clicks,
    generate_tone,
)

ONE_SAMPLE_SECONDS = 1.01 / SAMPLE_RATE
FILE_FORMATS = [
    ("wav", "pcm_u8", 8000),
    ("wav", "pcm_mulaw", 8000),
    ("wav", "pcm_s24le", 96000),
    ("wav", "pcm_f32le", 44100),
    ("aiff", "pcm_s16be", 22050),
    ("flac", "flac", 44100),
    ("mp3", "libmp3lame", 44100),
    ("m4a", "aac", 44100),
    ("opus", "libopus", 48000),
    ("webm", "libopus", 48000),
    ("mkv", "flac", 48000),
]


@pytest.mark.parametrize(("extension", "codec", "sample_rate"), FILE_FORMATS)
def test_timing_is_preserved_in_a_file_with_no_extension(tmp_path, extension, codec, sample_rate):
    stereo = np.tile(generate_clicks(3, [0.5, 2.5], sample_rate), (2, 1))
    path = encode_media(tmp_path / f"a.{extension}", stereo, codec, sample_rate).rename(
        tmp_path / "stored"
    )
    validate_audio_file(path)
    samples = decode_file(path)
    assert samples.dtype == np.float32
    assert len(samples) / SAMPLE_RATE == pytest.approx(3, abs=0.025)
    assert [find_click_time(samples, 0.5), find_click_time(samples, 2.5)] == pytest.approx(
        [0.5, 2.5], abs=ONE_SAMPLE_SECONDS
    )


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.wv", "wavpack")])
@pytest.mark.parametrize("channel_count", [2, 6, 8])
def test_channels_are_mixed_with_equal_weight(tmp_path, name, codec, channel_count):
    times = [1 + channel for channel in range(channel_count)]
    channels = np.stack([generate_clicks(channel_count + 1, [time]) for time in times])
    samples = decode_file(encode_media(tmp_path / name, channels, codec))
    assert samples[np.multiply(times, SAMPLE_RATE)] == pytest.approx(
        [0.8 / channel_count] * channel_count, abs=0.01
    )


def test_channel_with_inverted_polarity_does_not_cancel_the_other(tmp_path):
    samples = decode_file(
        encode_media(tmp_path / "a.wav", np.stack([generate_tone(2), -generate_tone(2)]))
    )
    assert samples == pytest.approx(generate_tone(2), abs=1e-3)


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac")])
def test_tags_that_are_not_utf8_do_not_prevent_decoding(tmp_path, name, codec):
    path = encode_media(
        tmp_path / name, generate_clicks(2, [1]), codec, tags={"title": "Placeholder"}
    )
    content = path.read_bytes()
    assert b"Placeholder" in content
    path.write_bytes(content.replace(b"Placeholder", "Příliš žluť".encode("cp1250")))
    assert find_click_time(decode_file(path), 1) == pytest.approx(1, abs=ONE_SAMPLE_SECONDS)


@pytest.mark.parametrize(
    ("name", "codec", "video_codec"), [("a.mp3", "libmp3lame", "png"), ("a.mp4", "aac", "mpeg4")]
)
def test_cover_art_and_video_are_ignored(tmp_path, name, codec, video_codec):
    path = encode_media(tmp_path / name, generate_clicks(2, [1]), codec, video_codec=video_codec)
    assert find_click_time(decode_file(path), 1) == pytest.approx(1, abs=ONE_SAMPLE_SECONDS)


def test_delayed_audio_is_timed_from_the_start_of_the_video(tmp_path):
    path = encode_media(
        tmp_path / "a.mkv",
        generate_clicks(2, [1]),
        "flac",
        video_codec="mpeg4",
        get_time_offset=lambda _: 2,
    )
    assert find_click_time(decode_file(path), 3) == pytest.approx(3, abs=0.001)


def test_sample_rate_and_layout_may_change_mid_stream(tmp_path):
    first = encode_media(tmp_path / "1.mp2", generate_clicks(2.304, [1], 32000), "mp2", 32000)
    second = encode_media(
        tmp_path / "2.mp2", np.tile(generate_clicks(2.4, [1], 48000), (2, 1)), "mp2", 48000
    )
    concatenated = tmp_path / "joined.mp2"
    concatenated.write_bytes(first.read_bytes() + second.read_bytes())
    samples = decode_file(concatenated)
    # FFmpeg labels the first frame after the change with the old rate, which adds 12 ms.
    assert len(samples) / SAMPLE_RATE == pytest.approx(4.704, abs=0.015)
    # MP2 cannot signal its encoder delay of 481 samples.
    assert find_click_time(samples, 3.3) == pytest.approx(3.304 + 481 / 48000, abs=0.015)


def test_sample_rate_increase_adds_no_silence_to_a_stream_without_timestamps(tmp_path):
    parts = [
        encode_media(
            tmp_path / f"{part_rate}.aac", generate_tone(5, sample_rate=part_rate), "aac", part_rate
        )
        for part_rate in (22050, 48000)
    ]
    concatenated = tmp_path / "joined.aac"
    concatenated.write_bytes(b"".join(part.read_bytes() for part in parts))
    assert len(decode_file(concatenated)) / SAMPLE_RATE == pytest.approx(10, abs=0.15)


def test_chained_ogg_streams_are_concatenated(tmp_path):
    parts = [
        encode_media(tmp_path / f"{index}.opus", generate_clicks(3, [1]), "libopus")
        for index in range(2)
    ]
    concatenated = tmp_path / "joined.opus"
    concatenated.write_bytes(b"".join(part.read_bytes() for part in parts))
    assert find_click_time(decode_file(concatenated), 4) == pytest.approx(4, abs=0.025)


@pytest.mark.parametrize(("jump_seconds", "expected_time"), [(5, 8), (2 * 3600, 3)])
def test_gap_is_filled_with_silence_but_timestamp_reset_is_not(
    tmp_path, jump_seconds, expected_time
):
    path = encode_media(
        tmp_path / "a.mkv",
        generate_clicks(4, [3]),
        "flac",
        get_time_offset=lambda time: jump_seconds * (time > 1),
    )
    assert find_click_time(decode_file(path), expected_time) == pytest.approx(
        expected_time, abs=0.001
    )


def corrupt_packets(path, packet_slice):
    with av.open(str(path)) as media:
        byte_ranges = [(packet.pos, packet.size) for packet in media.demux() if packet.size]
    data = bytearray(path.read_bytes())
    for position, size in byte_ranges[packet_slice]:
        data[position : position + size] = bytes(size)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("codec", ["aac", "libmp3lame"])
def test_corrupt_packets_do_not_shift_later_audio(tmp_path, codec):
    path = encode_media(tmp_path / "a.mp4", generate_clicks(10, [9], 44100), codec, 44100)
    samples = decode_file(corrupt_packets(path, slice(20, 300, 40)))
    assert find_click_time(samples, 9) == pytest.approx(9, abs=ONE_SAMPLE_SECONDS)


def test_file_of_mostly_corrupt_packets_is_rejected(tmp_path):
    path = corrupt_packets(
        encode_media(tmp_path / "a.m4a", generate_tone(10), "aac"), slice(20, None)
    )
    with pytest.raises(AudioError, match="most of its sound"):
        decode_file(path)


def truncate_to_half(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


@pytest.mark.parametrize(
    ("name", "codec", "muxer"),
    [
        ("a.m4a", "aac", {}),
        ("a.m4a", "aac", {"movflags": "faststart"}),
        ("a.flac", "flac", {}),
        ("a.flv", "aac", {}),
    ],
)
def test_file_shorter_than_its_header_duration_is_rejected(tmp_path, name, codec, muxer):
    with pytest.raises(AudioError, match="cut short"):
        decode_file(
            truncate_to_half(encode_media(tmp_path / name, generate_tone(20), codec, muxer=muxer))
        )


def test_truncated_wav_is_decoded_to_its_end(tmp_path):
    samples = decode_file(truncate_to_half(encode_media(tmp_path / "a.wav", generate_tone(20))))
    assert len(samples) / SAMPLE_RATE == pytest.approx(10, abs=0.01)


@pytest.mark.parametrize("name", ["stored", "a.mp3", "a.wav"])
@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (b"", "is empty"),
        (b"Notes on the tape.\n" * 500, "not audio|damaged"),
        (random.Random(1).randbytes(100_000), "not audio|damaged"),
        (b"WEBVTT\n\n00:01.000 --> 00:02.000\nHello\n", "no sound track"),
    ],
    ids=["empty", "text", "random", "subtitles"],
)
def test_non_audio_file_is_rejected_with_the_cause(tmp_path, name, content, expected_message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AudioError, match=expected_message):
        validate_audio_file(tmp_path / name)


def test_missing_file_and_header_only_file_are_rejected(tmp_path):
    path = tmp_path / "a.wav"
    with pytest.raises(AudioError, match="No such file"):
        validate_audio_file(path)
    data = encode_media(path, generate_tone(1)).read_bytes()
    path.write_bytes(data[: data.index(b"data") + 8])
    with pytest.raises(AudioError, match="track is empty"):
        validate_audio_file(path)


PLAYLISTS = {
    "list.ffconcat": "ffconcat version 1.0\nfile other.mp3\n",
    "list.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.mp3\n#EXT-X-ENDLIST\n",
}


@pytest.mark.parametrize("name", PLAYLISTS)
@pytest.mark.parametrize("guard", ["protocol_whitelist", "format_whitelist"])
def test_each_guard_alone_stops_a_playlist_from_opening_another_file(
    tmp_path, monkeypatch, name, guard
):
    encode_media(tmp_path / "other.mp3", generate_tone(2), "libmp3lame")
    (path := tmp_path / name).write_text(PLAYLISTS[name])
    with av.open(str(path)) as unguarded:
        assert next(unguarded.decode(audio=0)).samples
    options = {guard: container._get_confinement_options()[guard]}
    monkeypatch.setattr(container, "_get_confinement_options", lambda: options)
    with pytest.raises(AudioError):
        validate_audio_file(path)


@pytest.mark.parametrize(("name", "codec"), [("a.flac", "flac"), ("a.opus", "libopus")])
def test_recording_over_the_duration_limit_is_rejected(tmp_path, monkeypatch, name, codec):
    monkeypatch.setattr(gap_filling, "MAX_DURATION_SECONDS", 5)
    with pytest.raises(AudioError, match="longer than"):
        decode_file(encode_media(tmp_path / name, generate_tone(6), codec))


def test_memory_does_not_grow_with_the_recording(tmp_path):
    path = encode_media(
        tmp_path / "a.mkv",
        generate_tone(600),
        "flac",
        get_time_offset=lambda time: 600 * (time > 1),
    )
    tracemalloc.start()
    sample_count = sum(map(len, decode_audio(path)))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sample_count / SAMPLE_RATE == pytest.approx(1200, abs=0.01)
    assert peak_bytes < 3_000_000


@pytest.mark.parametrize(("extension", "codec", "sample_rate"), FILE_FORMATS)
def test_random_corruption_yields_finite_samples_or_audio_error(
    tmp_path, extension, codec, sample_rate
):
    path = encode_media(
        tmp_path / f"a.{extension}", generate_tone(1, sample_rate=sample_rate), codec, sample_rate
    )
    original_bytes, rng = path.read_bytes(), random.Random(0)
    for _ in range(30):
        data = bytearray(original_bytes)
        for _ in range(4):
            data[rng.randrange(rng.choice([100, len(data)]))] = rng.randrange(256)
        path.write_bytes(data)
        try:
            assert all(np.isfinite(block).all() for block in decode_audio(path))
        except AudioError as error:
            assert "\n" not in str(error)
