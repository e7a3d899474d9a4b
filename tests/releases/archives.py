"""Opens the fixtures that release 0.1.0 wrote, through the command and the API alone."""

import json
import os
import subprocess
import tarfile
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from benchmarks.harness.server import DOSLOVA_EXECUTABLE, build_environment
from transcribe.cli.startup import CLUSTER_VARIABLES

FIXTURES = Path(__file__).with_name("v0_1_0")


def load_json(name):
    return json.loads((FIXTURES / name).read_bytes())


def extract_site(directory):
    """Write data/ and backup.zip, and return the environment variables that select data/."""
    with tarfile.open(FIXTURES / "site.tar.xz") as archive:
        archive.extractall(directory)
    return dict.fromkeys(CLUSTER_VARIABLES, "") | {"DOSLOVA_DATA": os.fspath(directory / "data")}


def run_command(variables, *arguments):
    command = [DOSLOVA_EXECUTABLE, *map(str, arguments)]
    result = subprocess.run(
        command, env=build_environment(variables), capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def select_keys(actual, expected):
    """Return actual without the keys that expected lacks: a later release may add fields."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return {key: select_keys(actual[key], expected[key]) for key in expected if key in actual}
    if isinstance(actual, list) and isinstance(expected, list):
        return [*map(select_keys, actual, expected, strict=False), *actual[len(expected) :]]
    return actual


def get_member_checksums(content):
    """Return the CRC of each member of a ZIP file, by name."""
    return {member.filename: member.CRC for member in ZipFile(BytesIO(content)).infolist()}
