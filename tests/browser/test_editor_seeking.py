"""Seek accuracy late in a file with a variable bit rate."""

from dataclasses import replace

import av
import numpy as np
import pytest

from audio.decode import SAMPLE_RATE, decode_audio
from audio.playback import create_playback_copy
from audio.resampling import build_audio_frame
from tests.browser.editor import EditorPage, get_word
from tests.factories import DEMO_AUDIO_PATH, DEMO_DRAFT_PATH, create_stored_recording
from timedtext.formats.registry import read_transcript
from transcribe.core.storage import file_storage

SPEECH_OFFSET_SECONDS = 55 * 60
# Plays until `endTime`, and returns the current time and the last 8,192 samples.
CAPTURE_SAMPLES_SCRIPT = """async ([endTime, sampleRate]) => {
    const audio = document.querySelector('audio');
    const context = new AudioContext({sampleRate});
    const analyzer = new AnalyserNode(context, {fftSize: 8192});
    context.createMediaElementSource(audio).connect(analyzer).connect(context.destination);
    await audio.play();
    while (audio.currentTime < endTime) await new Promise(resolve => setTimeout(resolve, 5));
    const samples = new Float32Array(analyzer.fftSize);
    analyzer.getFloatTimeDomainData(samples);
    return [audio.currentTime, [...samples]];
}"""


def write_mp3(path, speech_samples):
    """Write ten minutes of noise (high bit rate), silence (low bit rate), then the speech."""
    noise = np.random.default_rng(0).normal(0, 0.1, 60 * SAMPLE_RATE).astype(np.float32)
    with av.open(str(path), "w") as output:
        options = {"flags": "+qscale", "global_quality": "472", "compression_level": "9"}
        track = output.add_stream("libmp3lame", SAMPLE_RATE, options, layout="mono")
        for block in [
            *[noise] * 10,
            *[0 * noise] * (SPEECH_OFFSET_SECONDS // 60 - 10),
            speech_samples,
        ]:
            output.mux(track.encode(build_audio_frame(block, SAMPLE_RATE)))
        output.mux(track.encode(None))
    with av.open(str(path)) as container:
        assert len({packet.size for packet in container.demux() if packet.size}) > 3


def shift_times(record):
    return replace(
        record, start=record.start + SPEECH_OFFSET_SECONDS, end=record.end + SPEECH_OFFSET_SECONDS
    )


@pytest.mark.verify
def test_click_at_minute_55_of_an_mp3_plays_that_word(open_page, collection, volunteer, tmp_path):
    speech_samples = np.concatenate(list(decode_audio(DEMO_AUDIO_PATH)))
    write_mp3(tmp_path / "long.mp3", speech_samples)
    playback = file_storage.write_entry(
        "long.m4a", lambda path: create_playback_copy(tmp_path / "long.mp3", path)
    )
    file_storage.write_entry("long.peaks", lambda path: path.write_bytes(playback.peaks))
    segments = [
        replace(shift_times(segment), words=tuple(map(shift_times, segment.words)))
        for segment in read_transcript(DEMO_DRAFT_PATH).segments
    ]
    storage_keys = {"playback": "long.m4a", "peaks": "long.peaks"}
    recording = create_stored_recording(
        collection, segments, False, duration=playback.duration, **storage_keys
    )

    editor = EditorPage(open_page(volunteer, f"/r/{recording.pk}/"))
    editor.click_word("You can hear", "kettle")
    kettle = get_word(recording, "kettle,")
    reported_time, played_samples = editor.page.evaluate(
        CAPTURE_SAMPLES_SCRIPT, [kettle.start + 0.7, SAMPLE_RATE]
    )

    played_end_seconds = (
        np.correlate(speech_samples[: 40 * SAMPLE_RATE], played_samples).argmax()
        + len(played_samples)
    ) / SAMPLE_RATE
    assert SPEECH_OFFSET_SECONDS + played_end_seconds == pytest.approx(reported_time, abs=0.1)
