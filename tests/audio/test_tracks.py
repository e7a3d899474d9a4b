from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition
from hypothesis import given
from hypothesis import strategies as st

from audio.decode import SAMPLE_RATE
from audio.tracks import describe_track_selection, mix_tracks, select_tracks
from tests.audio.media import decode_file, find_click_time, generate_clicks


def generate_bursts(seed, seconds=8):
    """Return noise whose amplitude changes at random, as that of speech does."""
    rng = np.random.default_rng(seed)
    amplitudes = np.repeat(rng.random(seconds * 4) ** 2, SAMPLE_RATE // 4)
    return (0.2 * amplitudes * rng.standard_normal(len(amplitudes))).astype(np.float32)


def encode_tracks(path, *tracks):
    """Each track is a dict with `samples`, and optionally `codec`, `disposition` and tags."""
    with av.open(str(path), "w") as output:
        streams = []
        for track in tracks:
            stream = output.add_stream(track.get("codec", "flac"), SAMPLE_RATE, layout="mono")
            stream.disposition = track.get("disposition", 0)
            stream.metadata.update(
                {key: track[key] for key in track.keys() & {"language", "title"}}
            )
            streams.append(stream)
        for track, stream in zip(tracks, streams, strict=True):
            frame = av.AudioFrame.from_ndarray(track["samples"][None], "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = SAMPLE_RATE, 0, Fraction(1, SAMPLE_RATE)
            output.mux(stream.encode(frame) + stream.encode(None))
    return path


def describe_tracks(path):
    return [str(message) for message in describe_track_selection(select_tracks(path))]


def test_tracks_of_different_lengths_are_mixed_on_one_timeline(tmp_path):
    path = encode_tracks(
        tmp_path / "call.mka",
        {"samples": generate_clicks(3, [1.0])},
        {"samples": generate_clicks(6, [2.0, 5.0])},
    )
    samples = decode_file(path)
    assert len(samples) == 6 * SAMPLE_RATE
    times = [find_click_time(samples, time) for time in (1, 2, 5)]
    assert times == pytest.approx([1, 2, 5], abs=0.001)
    assert describe_tracks(path) == ["Audio tracks 1, 2 were mixed."]


@pytest.mark.parametrize(
    ("second_track", "expected_reason"),
    [
        ({"language": "fra"}, "It is in another language (fra, not eng)."),
        ({"disposition": Disposition.comment}, "marked as a commentary"),
        ({"title": "Director's Commentary"}, "marked as a commentary"),
        ({"samples": np.zeros(SAMPLE_RATE, np.float32)}, "It is silent."),
        ({"samples": -0.3 * generate_bursts(0), "codec": "aac"}, "It repeats track 1."),
    ],
)
def test_alternative_track_is_reported_and_not_mixed_in(tmp_path, second_track, expected_reason):
    main_samples = generate_bursts(0)
    path = encode_tracks(
        tmp_path / "film.mka",
        {"samples": main_samples, "language": "eng", "disposition": Disposition.default},
        {"samples": generate_bursts(1), **second_track},
    )
    [message] = describe_tracks(path)
    assert message.startswith("Audio track 2 was not used.") and expected_reason in message
    assert np.corrcoef(decode_file(path)[-len(main_samples) :], main_samples)[0, 1] > 0.999


def test_silent_default_track_gives_way_to_the_other(tmp_path):
    path = encode_tracks(
        tmp_path / "camera.mka",
        {"samples": np.zeros(SAMPLE_RATE, np.float32), "disposition": Disposition.default},
        {"samples": generate_bursts(0)},
    )
    assert select_tracks(path).indices == (1,)


def test_microphone_with_crosstalk_and_one_short_turn_is_no_duplicate(tmp_path):
    first_samples = generate_bursts(0, seconds=60)
    first_samples[10 * SAMPLE_RATE : 12 * SAMPLE_RATE] = 0
    second_samples = 0.5 * first_samples
    second_samples[11 * SAMPLE_RATE : 23 * SAMPLE_RATE // 2] = first_samples[: SAMPLE_RATE // 2]
    path = encode_tracks(
        tmp_path / "interview.mka", {"samples": first_samples}, {"samples": second_samples}
    )
    assert select_tracks(path).indices == (0, 1)


@given(st.lists(st.lists(st.integers(0, 9), max_size=5), min_size=2, max_size=4))
def test_mix_does_not_depend_on_the_block_sizes(block_sizes):
    tracks = [np.arange(sum(sizes), dtype=np.float32) for sizes in block_sizes]
    streams = [
        iter(np.split(track, np.cumsum(sizes, dtype=int)))
        for track, sizes in zip(tracks, block_sizes, strict=True)
    ]
    length = max(map(len, tracks))
    expected = np.mean([np.pad(track, (0, length - len(track))) for track in tracks], axis=0)
    assert np.concatenate([[], *mix_tracks(streams)]) == pytest.approx(expected)
