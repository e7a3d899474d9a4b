import json

import pytest

from audio.clips import encode_wav_clip
from tests.demo_recording import load_demo_audio
from tests.factories import install_bootstrap_model
from tests.transcribe.transcripts import find_word, get_recording_text
from timedtext.formats.registry import read_transcript
from transcribe.corpus.models.recording import Recording

OPTIONS = ("--collection", "Tapes", "--language", "en", "--no-draft")
# The cues are 4 s late, so the second starts after the end of the audio. The third is not spoken.
LATE_CUES = """WEBVTT

00:04.100 --> 00:06.900
<v Ann>Nobody knew whose voices they held.

00:07.900 --> 00:10.700
<v Ben>There are 312 reels in all.

00:40.000 --> 00:42.000
<v Ben>Subtitles by Zebra.
"""


@pytest.fixture
def audio_path(tmp_path):
    """Two sentences of the demo recording."""
    install_bootstrap_model("en")
    (tmp_path / "audio").mkdir()
    path = tmp_path / "audio" / "side.wav"
    path.write_bytes(encode_wav_clip(load_demo_audio(), 13.3, 20))
    return path


@pytest.fixture
def transcript_path(tmp_path):
    (tmp_path / "text").mkdir()
    (tmp_path / "text" / "side.vtt").write_text(LATE_CUES)
    return tmp_path / "text" / "side.vtt"


def test_json_reports_what_was_read_corrected_and_left_out(
    doslova_cli, audio_path, transcript_path, owner_client
):
    result = doslova_cli("import", audio_path.parent, transcript_path.parent, *OPTIONS, "--json")
    [entry] = json.loads(result.stdout)
    assert (result.exit_code, entry["outcome"]) == (0, "imported")
    report = entry["report"]
    assert (report["format"], report["speakers"]) == ("WebVTT", ["Ann", "Ben"])
    assert report["first_lines"][0] == "Ann: Nobody knew whose voices they held."
    assert "s late, and were corrected" in entry["messages"][1]
    assert "left out (3, from 0:3" in entry["messages"][1]
    recording = Recording.objects.get(pk=entry["recording"])
    assert get_recording_text(recording).endswith("reels in all.")
    assert 3.8 < find_word(recording, "there").start < 4.3

    page = owner_client.get(f"/r/{recording.pk}/export/").text
    assert "side.vtt: Format: WebVTT. Segments: 3." in page and "were corrected" in page
    # A restriction does not redact jobs, so they must have no text.
    job_rows = str(list(recording.jobs.values()))
    assert "Nobody" not in job_rows and "Zebra" not in job_rows


def test_every_unused_file_of_a_directory_is_reported(doslova_cli, audio_path):
    for name in ("side.vtt", "side.txt", "side.pdf", "lost.srt"):
        audio_path.with_name(name).write_text(LATE_CUES)
    result = doslova_cli("import", audio_path.parent, *OPTIONS)
    assert result.exit_code == 0
    assert "side.vtt: Format: WebVTT. Segments: 3." in result.stdout
    for expected_message in (
        "side.txt: skipped. Its recording came with another transcript",
        "side.pdf: skipped. It is not a recording, a supported transcript",
        "lost.srt: skipped. No recording of the same name",
    ):
        assert expected_message in result.stderr


def test_two_named_files_pair_and_only_files_of_that_name_are_reported(
    doslova_cli, audio_path, transcript_path
):
    for name in ("side.doc", "other.doc"):
        audio_path.with_name(name).write_text("Hello.")
    renamed_path = transcript_path.rename(transcript_path.with_name("final.vtt"))
    result = doslova_cli("import", audio_path, renamed_path, *OPTIONS)
    assert get_recording_text(Recording.objects.get()).startswith("Nobody knew")
    assert "side.doc: skipped." in result.stderr and "other.doc" not in result.output


@pytest.mark.parametrize("options", [[], ["--fast"]])
def test_align_corrects_the_stated_times(
    doslova_cli, audio_path, transcript_path, tmp_path, options
):
    output_path = tmp_path / "aligned.json"
    result = doslova_cli(
        "align", audio_path, transcript_path, "--language", "en", "-o", output_path, *options
    )
    assert (
        "s late, and were corrected" in result.stderr and "“Subtitles by Zebra.”" in result.stderr
    )
    _, segment = read_transcript(output_path).segments
    assert 3.8 < segment.words[0].start < 4.3 and segment.end <= 6.7


def test_rttm_file_beside_the_recording_gives_the_speakers(doslova_cli, audio_path):
    audio_path.with_suffix(".txt").write_text(
        "Nobody knew whose voices they held.\nThere are 312 reels in all.\n"
    )
    audio_path.with_suffix(".rttm").write_text(
        "SPEAKER side 1 0.0 3.0 <NA> <NA> Ann <NA> <NA>\n"
        "SPEAKER side 1 3.7 3.0 <NA> <NA> Ben <NA> <NA>\n"
    )
    result = doslova_cli("import", audio_path, *OPTIONS)
    assert result.exit_code == 0 and "side.rttm: " in result.stdout
    segments = Recording.objects.get().segments.filter(removed=False).order_by("start")
    assert [segment.speaker.name for segment in segments] == ["Ann", "Ben"]
