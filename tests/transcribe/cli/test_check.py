"""`doslova check` and `doslova align`."""

import shutil

import pytest

from audio.clips import encode_wav_clip
from tests.demo_recording import load_demo_audio
from tests.factories import DEMO_AUDIO_PATH, install_bootstrap_model
from transcribe.corpus.models.collection import Collection

# The unbalanced quotation mark must be read as text, not as CSV quoting.
CORRECT_TEXT = '"Nobody knew whose voices they held'
INCORRECT_TEXT = "Bring me seven ripe bananas"


@pytest.fixture
def check_runner(doslova_cli, tmp_path):
    """A function that runs `doslova check` on a table, and returns the result and output rows."""
    install_bootstrap_model("en")
    shutil.copy(DEMO_AUDIO_PATH, tmp_path)

    def run_check(table, encoding="utf-8"):
        (tmp_path / "cases.tsv").write_bytes(table.encode(encoding))
        output_path = tmp_path / "out.tsv"
        result = doslova_cli("check", tmp_path / "cases.tsv", "--language", "en", "-o", output_path)
        lines = output_path.read_text().splitlines() if output_path.exists() else []
        return result, [line.split("\t") for line in lines]

    return run_check


def test_rows_keep_their_order_and_extra_columns(check_runner):
    result, (header, incorrect_row, correct_row) = check_runner(
        "id\taudio\tstart\tend\ttext\n"
        f"b\ttalk.opus\t13.5\t16.1\t{INCORRECT_TEXT}\n"
        f"a\ttalk.opus\t13.5\t16.1\t{CORRECT_TEXT}\n"
    )
    assert (result.exit_code, Collection.objects.count()) == (0, 0)
    assert header == ["id", "audio", "start", "end", "text", "verdict", "score", "reason"]
    assert (incorrect_row[0], incorrect_row[5]) == ("b", "rejected")
    assert (correct_row[4], correct_row[5], correct_row[7]) == (CORRECT_TEXT, "accepted", "")
    assert float(incorrect_row[6]) > float(correct_row[6])
    assert "(0:1" in incorrect_row[7]


def test_spreadsheet_export_is_accepted(check_runner):
    table = (
        "Checks;;;\r\n\r\nAudio;Start;End;Text\r\n"
        f"talk.opus;13,5;0:16,1;{CORRECT_TEXT[1:]}\r\n;;;\r\n"
    )
    result, (_, row) = check_runner(table, "utf-16")
    assert (result.exit_code, row[4]) == (0, "accepted")


def test_invalid_rows_are_reported_and_the_others_are_verified(check_runner):
    result, rows = check_runner(
        "audio\tstart\tend\ttext\n"
        "missing.wav\t1\t2\ta\ntalk.opus\tsoon\t2\ta\ntalk.opus\t900\t901\ta\n"
        f"talk.opus\t13.5\t16.1\t{CORRECT_TEXT}\n"
    )
    assert result.exit_code == 1
    assert [row[4] for row in rows[1:]] == ["error", "error", "error", "accepted"]
    for expected_message in (
        "line 2: Cannot read missing.wav",
        "line 3: “soon”",
        "line 4: It starts at 900 s",
    ):
        assert expected_message in result.stderr


def test_missing_columns_are_listed(check_runner):
    result, _ = check_runner("file\ttext\ntalk.opus\thello\n")
    assert result.exit_code == 1
    assert "audio, start, end, text" in result.stderr


def test_align_writes_one_ctm_line_per_token(doslova_cli, tmp_path):
    install_bootstrap_model("en")
    shutil.copy(DEMO_AUDIO_PATH, tmp_path)
    (tmp_path / "talk.vtt").write_text(
        "WEBVTT\n\n00:17.000 --> 00:20.000\nThere are 312 reels in all.\n"
    )
    result = doslova_cli("align", tmp_path, "--language", "en", "-o", tmp_path / "out.ctm")
    assert result.exit_code == 0, result.output
    lines = [line.split() for line in (tmp_path / "out.ctm").read_text().splitlines()]
    assert [line[4] for line in lines] == ["There", "are", "312", "reels", "in", "all."]
    assert lines[0][:2] == ["talk", "1"]
    assert float(lines[0][2]) == pytest.approx(17.3, abs=0.15)


def test_failed_alignment_does_not_modify_the_output_file(doslova_cli, tmp_path):
    text, path = "WEBVTT\n\n00:17.000 --> 00:20.000\nThere are reels.\n", tmp_path / "talk.vtt"
    path.write_text(text)
    result = doslova_cli("align", DEMO_AUDIO_PATH, path, "--collection", "Misspelt", "-o", path)
    assert "There is no collection" in result.stderr
    assert path.read_text() == text


def test_align_adapts_to_the_audio_unless_it_must_be_fast(doslova_cli, tmp_path):
    install_bootstrap_model("en")
    (tmp_path / "side.wav").write_bytes(encode_wav_clip(load_demo_audio(), 17, 20))
    (tmp_path / "side.txt").write_text("There are 312 reels in all.")
    arguments = ("align", tmp_path, "--language", "en", "--adapt", "-o", tmp_path / "out.ctm")
    assert "either --fast or --adapt" in doslova_cli(*arguments, "--fast").stderr
    result = doslova_cli(*arguments)
    assert "Training on this audio" in result.stderr
    assert float((tmp_path / "out.ctm").read_text().split()[2]) == pytest.approx(0.3, abs=0.15)
