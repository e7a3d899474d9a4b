"""Installs Doslova from a wheel and from a git URL, without a checkout."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest

from benchmarks.harness.server import run_server
from benchmarks.harness.waiting import wait_until

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.verify


def run_pip(python, *arguments):
    subprocess.run([python, "-m", "pip", "--quiet", *arguments], check=True)


def test_wheel_and_git_url_both_serve_the_demo(tmp_path):
    source = f"git+{ROOT.as_uri()}"
    run_pip(sys.executable, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    (wheel,) = tmp_path.glob("doslova-*.whl")
    assert "transcribe/static/built/editor.js" in zipfile.ZipFile(wheel).namelist()

    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python, doslova = (tmp_path / "venv" / "bin" / name for name in ("python", "doslova"))
    for index, target in enumerate([wheel, source]):
        run_pip(python, "uninstall", "--yes", "doslova")
        run_pip(python, "install", target)
        data_directory = str(tmp_path / f"data-{index}")
        options = {"DOSLOVA_DATA": data_directory, "DOSLOVA_TRAINING_EFFORT": "0.1"}
        with (
            run_server("--demo", command=doslova, cwd=tmp_path, **options) as server,
            httpx.Client(base_url=server.url) as client,
        ):
            for asset in re.findall(r'"(/static/[^"]+)"', client.get("/r/1/").text):
                assert client.get(asset).status_code == 200
            url = "/api/recordings/1/transcript/"
            wait_until(lambda: client.get(url).json()["state"] in ("ready", "failed"), 600)  # noqa: B023
            assert client.get(url).json()["status"] == ""
            assert client.get("/api/search/?q=kettle").json()["total"] == 1
            assert "Knihovna" in client.get("/", headers={"Accept-Language": "cs"}).text
