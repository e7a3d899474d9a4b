import subprocess
import sys

import pytest

from tests.factories import DEMO_AUDIO_PATH, install_bootstrap_model
from timedtext.formats.plain import parse_plain_text
from timedtext.formats.registry import FORMATS, read_transcript, write_transcript
from timedtext.records import Transcript
from timedtext.segmentation.fragments import build_segments


@pytest.fixture
def run_combine(doslova_cli, tmp_path):
    def combine_files(contents, output_name, *options):
        for name, content in contents.items():
            (tmp_path / name).write_text(content, encoding="utf-8")
        paths, output = [tmp_path / name for name in contents], tmp_path / output_name
        result = doslova_cli("combine", *paths, "-o", output, *options)
        return result.exit_code, output.read_text() if output.exists() else None, result.stderr

    return combine_files


@pytest.mark.parametrize("extension", [file_format.extension for file_format in FORMATS])
def test_every_transcript_format_is_read_and_written(doslova_cli, tmp_path, extension):
    texts = {
        "a.vtt": "The cap sat down.",
        f"b{extension}": "The cat sat town.",
        "c.txt": "a cat sat down",
    }
    for name, text in texts.items():
        write_transcript(Transcript(tuple(build_segments(text, 1, 3))), tmp_path / name)
    output = tmp_path / f"out{extension}"
    result = doslova_cli("combine", *(tmp_path / name for name in texts), "-o", output)
    assert result.exit_code == 0, result.stderr
    assert [segment.text for segment in read_transcript(output).segments] == ["The cat sat down."]


def test_recordings_are_paired_by_name(run_combine):
    contents = {
        "a.ctm": "x 1 0 1 cap\ny 1 0 1 dog\nz 1 0 1 noise\n",
        "b.ctm": "y 1 0 1 dog\nx 1 0 1 cat\n",
        "c.stm": "x 1 Ann 0 1 cat\ny 1 Ann 0 1 dock\n",
    }
    _, output, _ = run_combine(contents, "out.ctm")
    assert [line.split()[::4] for line in output.splitlines()] == [["x", "cat"], ["y", "dog"]]
    assert run_combine(contents, "out.txt", "--recording", "y")[1] == "[Ann]: dog\n"


@pytest.mark.parametrize(
    ("output_name", "expected"),
    [
        ("out.trn", "a cat (u_1)\nthe dog (u_2)\nbye (u_3)\n"),
        ("out.txt", "u_1 a cat\nu_2 the dog\nu_3 bye\n"),
        ("out.csv", "id,text\nu_1,a cat\nu_2,the dog\nu_3,bye\n"),
    ],
)
def test_utterances_are_paired_by_id(run_combine, output_name, expected):
    contents = {
        "a.trn": "a cap (u_1)\nthe dog (u_2)\n",
        "b.txt": "u_2 the dock\nu_1 a cat\nu_3 bye\n",
        "c.tsv": "id\ttext\nU_1\ta cat\nU_2\tthe dog\n",
    }
    assert run_combine(contents, output_name)[:2] == (0, expected)


def test_plain_lines_are_paired_by_order(run_combine):
    contents = {"a.hyp": "a cap\nnoise\nbye\n", "b.hyp": "a cat\n\nbye\n", "c.hyp": "a cat\n\nby\n"}
    assert run_combine(contents, "out.hyp")[:2] == (0, "a cat\n\nbye\n")


def test_an_unrelated_transcript_gets_a_warning(run_combine):
    contents = {f"{name}.txt": " ".join(name * length for length in range(1, 30)) for name in "ab"}
    exit_code, _, stderr = run_combine(contents, "out.txt")
    assert (exit_code, "It may be another recording" in stderr) == (0, True)


TEXTS = {"a.txt": "a cat", "b.txt": "a cap"}
RECORDINGS = "x 1 0 1 cat\ny 1 0 1 dog\n"
EMPTY_JSON = '{"language": "%s", "segments": []}'


@pytest.mark.parametrize(
    ("contents", "output_name", "options", "message"),
    [
        ({"a.txt": "a cat"}, "out.txt", [], "at least two"),
        (TEXTS, "out.pdf", [], "out.pdf: “.pdf” files cannot be"),
        (TEXTS, "out.vtt", [], "has no times"),
        (TEXTS, "out.txt", ["--language", "xx"], "no language “xx”"),
        (TEXTS, "out.txt", ["--collection", "c"], "needs --audio"),
        ({"a.txt": "a cat", "b.json": "{"}, "out.txt", [], "b.json: "),
        ({"a.txt": "a cat", "b.trn": "a cat (u_1)"}, "out.txt", [], "b.trn is a list of"),
        ({"a.trn": "a (u_1)", "b.trn": "a (u_2)"}, "out.trn", [], "no id in common"),
        ({"a.trn": "a (u_1)", "b.trn": "a (u_1)\nb (u_1)"}, "out.trn", [], "more than once"),
        ({"a.trn": "a (u_1)", "b.trn": "a (u_1)"}, "out.vtt", [], "needs one of .trn"),
        ({"a.trn": "a (u_1)", "b.hyp": "a"}, "out.trn", [], "all files or none"),
        ({"a.hyp": "a\nb\n", "b.hyp": "a\n"}, "out.hyp", [], "has 2 lines but"),
        ({"a.ctm": RECORDINGS, "b.ctm": RECORDINGS}, "out.vtt", [], "hold 2 recordings"),
        ({"a.ctm": RECORDINGS, "b.txt": "cat"}, "out.ctm", [], "no recording name in common"),
        ({"a.json": EMPTY_JSON % "cs", "b.json": EMPTY_JSON % "en"}, "out.txt", [], "cs, en"),
    ],
)
def test_bad_input_is_rejected_with_its_cause(run_combine, contents, output_name, options, message):
    exit_code, output, stderr = run_combine(contents, output_name, *options)
    assert (exit_code in (1, 2), output) == (True, None)
    assert message in stderr


def test_the_audio_breaks_a_tie(run_combine):
    install_bootstrap_model("en")
    cue = "WEBVTT\n\n00:13.500 --> 00:16.100\nNobody knew whose %s they held\n"
    contents = {"a.vtt": cue % "government", "b.vtt": cue % "voices"}
    assert "government" in run_combine(contents, "out.txt", "--language", "en")[1]
    result = run_combine(contents, "out.txt", "--language", "en", "--audio", DEMO_AUDIO_PATH)
    assert result[:2] == (0, "Nobody knew whose voices they held\n")


def test_an_input_is_not_overwritten(run_combine):
    assert run_combine(TEXTS, "b.txt")[:2] == (2, "a cap")


def test_heavy_modules_are_not_imported(tmp_path):
    for name, text in TEXTS.items():
        write_transcript(parse_plain_text(text), tmp_path / name)
    arguments = ["combine", *(str(tmp_path / name) for name in TEXTS), "--language", "cs"]
    code = (
        "import sys; from transcribe.cli import main\n"
        f"main({[*arguments, '-o', str(tmp_path / 'out.txt')]!r}, standalone_mode=False)\n"
        "print('loaded:', *{'django', 'torch', 'numba', 'av'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "loaded:\n", result.stderr
