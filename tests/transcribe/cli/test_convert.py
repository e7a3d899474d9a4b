import subprocess
import sys

import pytest

TWO_RECORDINGS = "a 1 Ann 0 1 one\nb 1 Ben 0 1 two\n"


@pytest.fixture
def run_convert(doslova_cli, tmp_path):
    def convert_content(source, content, target, *options):
        (tmp_path / source).write_bytes(content)
        result = doslova_cli("convert", tmp_path / source, tmp_path / target, *options)
        output = (tmp_path / target).read_text() if (tmp_path / target).exists() else None
        return result.exit_code, output, result.stderr

    return convert_content


def test_the_encoding_is_reported_and_can_be_overridden(run_convert):
    content = "00:00:01,000 --> 00:00:02,000\nKůň\n".encode("cp852")
    exit_code, output, stderr = run_convert("a.srt", content, "a.txt", "--encoding", "cp852")
    assert (exit_code, output, stderr.endswith("Read as cp852.\n")) == (0, "Kůň\n", True)


def test_several_recordings_are_not_merged(run_convert):
    assert run_convert("all.stm", TWO_RECORDINGS.encode(), "all.ctm")[1] == (
        "a 1 0.000 1.000 one 1.000\nb 1 0.000 1.000 two 1.000\n"
    )
    _, output, stderr = run_convert("all.stm", TWO_RECORDINGS.encode(), "a.txt")
    assert (output, "2 recordings: “a”, “b”. Only “a” was read" in stderr) == ("[Ann]: one\n", True)
    assert (
        run_convert("all.stm", TWO_RECORDINGS.encode(), "b.txt", "--recording", "b")[1]
        == "[Ben]: two\n"
    )


@pytest.mark.parametrize(
    ("source", "target", "options", "expected_exit_code", "message"),
    [
        ("a.srt", "b.vtt", [], 1, "a.srt: This is no SRT file"),
        ("a.dict", "b.vtt", [], 1, "not a transcript"),
        ("a.txt", "b.vtt", [], 1, "has no times"),
        ("a.txt", "b.pdf", [], 2, "Use one of"),
        ("a.txt", "b.json", ["--encoding", "runes"], 2, "such as utf-8"),
    ],
)
def test_a_failure_names_its_cause_and_writes_nothing(
    run_convert, source, target, options, expected_exit_code, message
):
    exit_code, output, stderr = run_convert(source, b"Dear diary", target, *options)
    assert (exit_code, output, message in stderr) == (expected_exit_code, None, True)


def test_convert_imports_no_slow_package(tmp_path):
    (tmp_path / "a.stm").write_text(TWO_RECORDINGS)
    script = (
        "import sys; from transcribe.cli import main;"
        "main(['convert', 'a.stm', 'a.eaf'], standalone_mode=False);"
        "print({'django', 'numpy', 'torch', 'lxml'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert result.stdout == b"set()\n"
