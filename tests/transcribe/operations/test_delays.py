"""The reason for a pending edit's delay is reported to its author and by `doslova doctor`."""

from datetime import timedelta

import pytest
from django.utils import timezone

from aligner.acoustic.block_cache import BlockCache
from tests.factories import run_pending_work
from transcribe.core.process_roles import send_heartbeat
from transcribe.corrections.models import Edit, EditDelay
from transcribe.corrections.selectors.delays import describe_delay
from transcribe.corrections.services.delays import delete_resolved_delays
from transcribe.model_registry.inference import emissions, encoders
from transcribe.model_registry.models import MfaVersion


@pytest.fixture
def offline_hub(recording, monkeypatch, tmp_path):
    """A patch, which a test may undo, under which neither encoder nor emissions are cached."""
    with monkeypatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
        patch.setattr(encoders, "_retry_times", {})
        patch.setattr(
            emissions, "_get_emission_cache", lambda: BlockCache(tmp_path / "emissions", 10**9)
        )
        yield patch


def test_pending_edit_reports_a_missing_encoder_and_is_verified_once_available(
    recording, volunteer_client, offline_hub, doslova_cli
):
    request = volunteer_client.build_edit(recording, "doll", "dog")
    response = volunteer_client.submit_edit(recording, request)
    assert response["state"] == "pending"
    assert "cannot download its speech model" in response["waiting"]
    (diagnostic,) = (
        line for line in doslova_cli("doctor").stdout.splitlines() if "WRONG edits" in line
    )
    assert "openai/whisper-base" in diagnostic and "doctor --download" in diagnostic

    offline_hub.undo()
    response = volunteer_client.fetch_verdict(request)
    assert (response["state"], response["waiting"]) == ("accepted", "")
    delete_resolved_delays()
    assert not EditDelay.objects.exists()


def test_pending_edit_reports_the_encoder_that_bootstrap_training_lacks(
    recording, volunteer_client, offline_hub, settings
):
    settings.ENCODER = "openai/whisper-medium"
    recording.collection.aligners.all().delete()
    request = volunteer_client.build_edit(recording, "doll", "dog")
    volunteer_client.submit_edit(recording, request)
    run_pending_work()
    response = volunteer_client.fetch_verdict(request)
    assert response["state"] == "pending"
    assert "“openai/whisper-medium” could not be downloaded" in response["waiting"]


def test_pending_edit_reports_a_missing_cluster_worker(recording, volunteer_client, settings):
    volunteer_client.post_edit(recording, volunteer_client.build_edit(recording, "doll", "dog"))
    Edit.objects.update(created=timezone.now() - timedelta(minutes=1))
    settings.IS_CLUSTER = True
    send_heartbeat(["web", "edits"])
    assert "is not running" in describe_delay(Edit.objects.get())
    send_heartbeat(["listening"])
    assert describe_delay(Edit.objects.get()) == ""


def test_doctor_reports_a_missing_mfa(collection, doslova_cli, tmp_path):
    def get_mfa_diagnostic():
        report = doslova_cli("doctor", env={"DOSLOVA_MFA": str(tmp_path)}).stdout
        return next(line for line in report.splitlines() if "MFA:" in line)

    assert get_mfa_diagnostic().startswith("note")
    MfaVersion.objects.create(collection=collection, folder="mfa/1", active=True)
    assert get_mfa_diagnostic().startswith("WRONG") and "make mfa" in get_mfa_diagnostic()
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "mfa").touch()
    assert get_mfa_diagnostic().startswith("ok")
