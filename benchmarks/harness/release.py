"""Runs release 0.1.0, from this repository's history, as the baseline of a benchmark."""

import compileall
import subprocess
import sys
import tarfile
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.harness.paths import REPOSITORY_ROOT, SHARED_DATA_DIRECTORY

RELEASE_COMMIT = "cbc24b6"
RELEASE_DIRECTORY = REPOSITORY_ROOT / ".cache" / "releases" / RELEASE_COMMIT
# `doslova` of the package on PYTHONPATH. -P keeps the working directory off the import path.
MODULE_COMMAND = (sys.executable, "-P", "-m", "transcribe")


def extract_release() -> Path:
    """Return the directory with the release's source and bytecode, and extract it if missing."""
    if not RELEASE_DIRECTORY.exists():
        archive = subprocess.check_output(["git", "archive", RELEASE_COMMIT], cwd=REPOSITORY_ROOT)
        RELEASE_DIRECTORY.parent.mkdir(parents=True, exist_ok=True)
        temp_directory = Path(mkdtemp(dir=RELEASE_DIRECTORY.parent))
        with tarfile.open(fileobj=BytesIO(archive)) as tar:
            tar.extractall(temp_directory, filter="data")
        _adapt_to_current_libraries(temp_directory)
        compileall.compile_dir(temp_directory, quiet=1)
        temp_directory.rename(RELEASE_DIRECTORY)
    # The release's own benchmarks read the public data beside their repository.
    with suppress(FileExistsError):
        RELEASE_DIRECTORY.with_name("shared").symlink_to(SHARED_DATA_DIRECTORY.parent)
    return RELEASE_DIRECTORY


def _adapt_to_current_libraries(directory: Path) -> None:
    """Remove the argument `metadata_errors`, which PyAV 19 no longer accepts."""
    path = directory / "audio" / "container.py"
    source = path.read_text(encoding="utf-8").replace(', metadata_errors="replace"', "")
    path.write_text(source, encoding="utf-8")


def build_release_variables(variables: Mapping[str, str]) -> dict[str, str]:
    """Return `variables`, and those with which `MODULE_COMMAND` runs the release.

    The release uses this environment's libraries, so a comparison measures only Doslova's code.
    """
    return {**variables, "PYTHONPATH": str(extract_release())}
