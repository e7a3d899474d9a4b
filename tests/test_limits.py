"""The real commands reject input over each documented limit, in bounded memory and CPU time."""

import resource
import subprocess
from zipfile import ZIP_DEFLATED, ZipFile

import av
import numpy as np
import pytest

from audio.resampling import build_audio_frame
from benchmarks.harness.server import DOSLOVA_EXECUTABLE, build_environment

MAX_MEMORY_MEGABYTES, MAX_CPU_SECONDS = 600, 15
NESTED_ENTITIES = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
NESTING_DEPTH = 200_000


def set_resource_limits():
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_MEGABYTES * 10**6,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS,) * 2)


def run_failing_command(directory, *arguments):
    env = build_environment({"DOSLOVA_DATA": str(directory), "OMP_NUM_THREADS": "1"})
    options = {"cwd": directory, "env": env, "capture_output": True, "text": True}
    process = subprocess.run(
        [DOSLOVA_EXECUTABLE, *arguments], preexec_fn=set_resource_limits, **options
    )
    assert process.returncode in (1, 2) and "Traceback" not in process.stderr, process.stderr[-999:]
    return process.stderr


def write_sparse_file(path):
    with path.open("wb") as file:
        file.truncate(10**10)


def write_zip_bomb(path):
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(201 * 10**6))


OVERSIZED_TRANSCRIPTS = {
    "huge.txt": (write_sparse_file, "larger than 100 MB"),
    "bomb.docx": (write_zip_bomb, "more than 200 MB"),
    "deep.eaf": ("<ANNOTATION_DOCUMENT>" + "<a>" * NESTING_DEPTH, "more than 100 deep"),
    "laughs.trs": (
        f'<!DOCTYPE Trans [<!ENTITY e0 "ha">{NESTED_ENTITIES}]><Trans>&e12;</Trans>',
        "entities",
    ),
    "deep.json": ("[" * NESTING_DEPTH, "nested too deeply"),
    "late.ctm": ("talk 1 1e300 1 word\n", "number"),
}


@pytest.mark.parametrize("name", OVERSIZED_TRANSCRIPTS)
def test_transcript_over_a_limit_is_rejected(name, tmp_path):
    content, message = OVERSIZED_TRANSCRIPTS[name]
    content(tmp_path / name) if callable(content) else (tmp_path / name).write_text(content)
    assert message in run_failing_command(tmp_path, "convert", name, "out.vtt")


@pytest.mark.parametrize(
    ("reference", "rules", "message"),
    [
        ("{ " * NESTING_DEPTH + "a" + " }" * NESTING_DEPTH, "", "nested"),
        (
            "a",
            "A => [" + "{ B / " * NESTING_DEPTH + "C" + " }" * NESTING_DEPTH + "] / [ ] __ [ ]",
            "nested",
        ),
        ("a " * 600_000, "", "words"),
    ],
    ids=["alternatives", "rules", "length"],
)
def test_scoring_input_over_a_limit_is_rejected(reference, rules, message, tmp_path):
    (tmp_path / "ref.trn").write_text(f"{reference} (x_1)\n")
    (tmp_path / "hyp.trn").write_text("a (x_1)\n")
    (tmp_path / "rules.glm").write_text(f";;\n* case_sensitive = 'F'\n{rules or 'Q => R'}\n")
    assert message in run_failing_command(
        tmp_path, "score", "ref.trn", "hyp.trn", "--glm", "rules.glm"
    )


@pytest.mark.parametrize(
    ("query", "message"), [("a " * 60_000, "500"), ("(" * 200 + "a", "deep")], ids=["long", "deep"]
)
def test_query_over_a_limit_is_rejected(query, message, tmp_path):
    assert message in run_failing_command(tmp_path, "search", query)


def test_small_file_with_days_of_timestamps_is_rejected(tmp_path):
    with av.open(str(tmp_path / "days.mka"), "w", format="matroska") as file:
        stream = file.add_stream("pcm_s16le", 8000, layout="mono")
        for index in range(0, 100):
            frame = build_audio_frame(np.zeros(800, np.float32), 8000)
            frame.pts = index * 3000 * 8000
            file.mux(stream.encode(frame))
    assert "24 hours" in run_failing_command(
        tmp_path, "import", "days.mka", "--collection=A", "--language=en"
    )
