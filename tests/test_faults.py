"""A short run of `python -m benchmarks faults`. It kills servers that other tests use."""

import os

import pytest

from benchmarks.faults import DEPLOYMENTS, TrialConfig, run_fault_trial
from tests.tiny_aligner import get_tiny_model_directory


@pytest.mark.alone
@pytest.mark.usefixtures("real_services")
@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a tmpfs needs root")
@pytest.mark.parametrize("deployment", DEPLOYMENTS)
def test_no_fault_loses_or_duplicates_an_edit(deployment):
    config = TrialConfig(
        client_count=8, edit_count=200, round_count=1, excluded_faults=["listening", "opensearch"]
    )

    acknowledged, *checks = run_fault_trial(deployment, get_tiny_model_directory(), config)

    assert acknowledged.meets_target
    assert "accepted" in acknowledged.note
    assert " 0 requests failed" not in acknowledged.note
    assert {check.name: check.value for check in checks if not check.meets_target} == {}
