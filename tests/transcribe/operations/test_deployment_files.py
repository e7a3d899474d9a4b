"""The systemd units and the Compose file."""

from configparser import ConfigParser

import pytest
import yaml

from benchmarks.harness.paths import REPOSITORY_ROOT


@pytest.mark.parametrize("unit_name", ["doslova.service", "doslova@.service"])
def test_unit_survives_an_oom_killed_worker(unit_name):
    unit = ConfigParser(interpolation=None)
    unit.read(REPOSITORY_ROOT / "deploy" / "systemd" / unit_name)
    assert unit["Service"]["OOMPolicy"] == "continue"


def test_compose_passes_dot_env_to_each_doslova_container():
    services = yaml.safe_load((REPOSITORY_ROOT / "deploy" / "compose.yml").read_text())["services"]
    for name in ("web", "edits", "heavy", "scheduler"):
        assert [entry["path"] for entry in services[name]["env_file"]] == [".env"]
        # `environment` takes precedence over `env_file`, unless it interpolates the same variable.
        variables = services[name]["environment"].items()
        fixed_keys = {key for key, value in variables if not value.startswith("${" + key)}
        assert fixed_keys == {"DOSLOVA_DATA", "FORWARDED_ALLOW_IPS"}
