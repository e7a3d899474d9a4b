import base64
import shutil

import av
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from audio.decode import SAMPLE_RATE
from audio.exceptions import AudioError
from audio.peaks import PEAKS_PER_SECOND
from audio.playback import PLAYBACK_MEDIA_TYPE, create_playback_copy
from audio.source import PlaybackAudio
from tests.audio.media import encode_media, find_click_time, generate_clicks, generate_tone

VARIABLE_BIT_RATE = {"flags": "+qscale", "global_quality": "472"}


@pytest.mark.parametrize("minutes", [2, pytest.param(60, marks=pytest.mark.verify)])
def test_clicks_in_a_variable_bit_rate_mp3_keep_their_sample_index(tmp_path, minutes):
    sample_rate, seconds = 22050, minutes * 60
    times = [0.5, seconds * 0.6, seconds - 0.5]
    samples = generate_clicks(seconds, times, sample_rate)
    # Noise in the first half only, so that a byte offset is not proportional to time.
    midpoint = len(samples) // 2
    samples[sample_rate:midpoint] += 0.1 * np.random.default_rng(0).standard_normal(
        midpoint - sample_rate, np.float32
    )
    source = encode_media(
        tmp_path / "a.mp3", samples, "libmp3lame", sample_rate, encoder=VARIABLE_BIT_RATE
    )
    with av.open(str(source)) as media:
        assert len({packet.size for packet in media.demux()}) > 4

    playback_info = create_playback_copy(source, tmp_path / "copy.m4a")

    audio = PlaybackAudio(tmp_path / "copy.m4a")
    assert audio.duration == playback_info.duration == pytest.approx(seconds, abs=1 / SAMPLE_RATE)
    for time in reversed(times):
        assert audio.read(time - 0.25, time + 0.25).argmax() == SAMPLE_RATE // 4


def test_peaks_are_the_maximum_amplitude_of_each_window(tmp_path):
    samples = np.concatenate(
        [np.zeros(SAMPLE_RATE, np.float32), generate_tone(1), generate_tone(1.01, amplitude=0.2)]
    )
    peaks = create_playback_copy(
        encode_media(tmp_path / "a.wav", samples), tmp_path / "copy.m4a"
    ).peaks
    assert len(peaks) == 3 * PEAKS_PER_SECOND + 1
    assert list(peaks[PEAKS_PER_SECOND // 2 :: PEAKS_PER_SECOND]) == pytest.approx(
        [0, 128, 51], abs=1
    )


def test_mp4_index_precedes_the_media_data(tmp_path):
    create_playback_copy(encode_media(tmp_path / "a.wav", generate_tone(1)), tmp_path / "copy")
    data = (tmp_path / "copy").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


def test_non_finite_samples_do_not_break_the_encoder(tmp_path):
    samples = generate_tone(1)
    samples[100:103] = np.nan, np.inf, -1e30
    source = encode_media(tmp_path / "a.wav", samples, "pcm_f32le")
    assert create_playback_copy(source, tmp_path / "copy.m4a").duration == 1


def test_progress_increases_to_one(tmp_path):
    fractions = []
    create_playback_copy(
        encode_media(tmp_path / "a.wav", generate_tone(10)), tmp_path / "copy.m4a", fractions.append
    )
    assert fractions == sorted(fractions)
    assert len(fractions) > 5 and fractions[0] < 0.3 and fractions[-1] == 1


def test_canceled_or_failed_copy_leaves_no_file(tmp_path):
    def cancel_halfway(fraction):
        if fraction > 0.5:
            raise InterruptedError

    source, output_directory = (
        encode_media(tmp_path / "a.wav", generate_tone(10)),
        tmp_path / "copies",
    )
    with pytest.raises(InterruptedError):
        create_playback_copy(source, output_directory / "copy.m4a", cancel_halfway)
    source.write_text("No sound here.")
    with pytest.raises(AudioError):
        create_playback_copy(source, output_directory / "copy.m4a")
    assert not list(output_directory.iterdir())


DECODE_IN_BROWSER = """async (url) => {
    const bytes = await (await fetch(url)).arrayBuffer();
    const buffer = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(bytes);
    return Array.from(buffer.getChannelData(0));
}"""


def test_browser_decodes_the_click_at_the_same_sample_index(tmp_path):
    create_playback_copy(
        encode_media(tmp_path / "a.wav", generate_clicks(2, [1.5])), tmp_path / "copy.m4a"
    )
    data = base64.b64encode((tmp_path / "copy.m4a").read_bytes()).decode()
    url = f"data:{PLAYBACK_MEDIA_TYPE};base64,{data}"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        samples = np.array(browser.new_page().evaluate(DECODE_IN_BROWSER, url))
    assert find_click_time(samples, 1.5) == 1.5
