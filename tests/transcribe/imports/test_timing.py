import pytest

from audio.clips import encode_wav_clip
from tests.demo_recording import load_demo_audio
from tests.transcribe.transcripts import find_word
from timedtext.records import Check
from transcribe.imports.services.submission import submit_recording
from transcribe.job_handlers import run_next_queued_job

TEXTS = {
    "side.txt": "Nobody knew whose voices they held.\nThere are 312 reels in all.\n",
    "side.vtt": "WEBVTT\n\n00:00.000 --> 00:06.600\n"
    "Nobody knew whose voices they held. There are 312 reels in all.\n",
}


@pytest.mark.parametrize("filename", TEXTS)
def test_all_imports_are_timed_before_any_is_verified(collection, tmp_path, filename):
    (tmp_path / filename).write_text(TEXTS[filename])
    for end in (20, 20.1):
        (tmp_path / "side.wav").write_bytes(encode_wav_clip(load_demo_audio(), 13.3, end))
        submit_recording(collection, tmp_path / "side.wav", tmp_path / filename, manual=True)
    for _ in range(2):
        run_next_queued_job()
    assert not collection.aligners.exists()
    for recording in collection.recordings.all():
        word = find_word(recording, "there")
        assert (word.timed, word.check, word.phones) == (True, Check.UNCHECKED, ())
        assert 3.9 < word.start < 4.15
