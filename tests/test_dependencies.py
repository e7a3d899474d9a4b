"""Every installation gets versions that were tested, and the Python that they need."""

import subprocess
import sys
import tomllib
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()


def read_locked_versions():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    requirements = (Requirement(line) for line in lines if not line.startswith("#"))
    return {locked.name: locked.specifier for locked in requirements}


def test_each_direct_dependency_has_an_upper_bound():
    config = tomllib.loads((ROOT / "pyproject.toml").read_text())
    groups = [config["project"]["dependencies"], config["build-system"]["requires"]]
    groups += config["project"]["optional-dependencies"].values()
    requirements = (Requirement(line) for group in groups for line in group)
    unbounded = {r.name for r in requirements if "<" not in {s.operator for s in r.specifier}}
    assert unbounded == {"doslova"}


def test_each_installed_package_is_at_its_locked_version():
    """`make lock` adds a new dependency."""
    locked = read_locked_versions()
    installed = {canonicalize_name(package.name): package.version for package in distributions()}
    unlocked = {name for name, version in installed.items() if version not in locked.get(name, ())}
    assert unlocked - {"pip"} == {"doslova"}


def test_lock_files_name_no_host_or_local_path():
    assert "/" not in (ROOT / "requirements.lock").read_text()
    assert '"resolved"' not in (ROOT / "frontend" / "package-lock.json").read_text()


def run_find_python(directory, *arguments):
    command = ["/bin/bash", ROOT / "deploy" / "find-python", *arguments]
    return subprocess.run(command, env={"PATH": str(directory)}, capture_output=True, text=True)


def test_find_python_skips_a_shim_that_does_not_run(tmp_path):
    (tmp_path / f"python{PYTHON_VERSION}").symlink_to("/bin/false")
    (tmp_path / "python3").symlink_to(sys.executable)
    assert run_find_python(tmp_path, PYTHON_VERSION).stdout == f"{tmp_path / 'python3'}\n"


def test_find_python_says_in_one_line_how_to_get_a_missing_version(tmp_path):
    (tmp_path / "python3").symlink_to(sys.executable)
    result = run_find_python(tmp_path, "3.99")
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert "uv python install 3.99" in result.stderr
