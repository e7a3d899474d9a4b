import os
import subprocess
import sys
from pathlib import Path

import pytest

from recognizer.exceptions import RecognizerError
from recognizer.whisper.conversion import prepare_whisper_model

PREPARE_MODEL_SCRIPT = """
import sys
from pathlib import Path
from recognizer.whisper.conversion import prepare_whisper_model
prepare_whisper_model(sys.argv[1], Path())
"""


def test_concurrent_callers_share_one_conversion(concurrent_conversions, model_name):
    directory, other_directory = concurrent_conversions
    modification_time = (directory / "model.bin").stat().st_mtime_ns
    assert directory == other_directory == prepare_whisper_model(model_name, directory.parent)
    assert (directory / "model.bin").stat().st_mtime_ns == modification_time
    assert [path for path in directory.parent.iterdir() if path.is_dir()] == [directory]


def test_failed_download_raises_a_one_line_error(model_name, tmp_path):
    environ = os.environ | {
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(tmp_path),
        "PYTHONPATH": str(Path.cwd()),
    }
    command = [sys.executable, "-X", "utf8", "-c", PREPARE_MODEL_SCRIPT, model_name]
    result = subprocess.run(command, cwd=tmp_path, env=environ, capture_output=True)
    assert f"“{model_name}” could not be downloaded" in result.stderr.decode().splitlines()[-1]


@pytest.mark.parametrize(
    ("weights_filename", "expected_message"),
    [("pytorch_model.bin", "safetensors"), ("model.safetensors", "could not be converted")],
)
def test_invalid_checkpoint_leaves_no_output_directory(
    tmp_path, weights_filename, expected_message
):
    (tmp_path / weights_filename).write_text("not weights")
    with pytest.raises(RecognizerError, match=expected_message):
        prepare_whisper_model(str(tmp_path), tmp_path / "models")
    assert not any(path.is_dir() for path in (tmp_path / "models").iterdir())
