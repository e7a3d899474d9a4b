"""Health probes, metrics, logs and `doslova doctor`."""

import subprocess
import sys
from datetime import timedelta

from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.harness.paths import REPOSITORY_ROOT
from benchmarks.harness.server import find_free_port
from tests.factories import create_user
from transcribe.accounts.services.tokens import create_token
from transcribe.corpus.models.recording import Recording
from transcribe.corrections.models import Edit


def test_readyz_is_200_and_reports_an_unreachable_search_server(guest_client, settings):
    assert guest_client.get("/healthz", headers={"Host": "10.1.2.3"}).json() == {"alive": True}
    assert set(guest_client.get("/readyz").json().values()) == {True, "up"}
    settings.SEARCH_URL = f"http://127.0.0.1:{find_free_port()}"
    response = guest_client.get("/readyz")
    assert (response.status_code, response.json()["search"]) == (200, "down")


def test_metrics_and_log_record_an_edit(recording, volunteer_client, guest_client, caplog):
    edit = volunteer_client.edit_text(recording, "doll", "dog")
    log_lines = [line for line in caplog.messages if line.startswith(f"edit {edit['id']} ")]
    assert edit["key"] in log_lines[0] and "is accepted" in log_lines[1]

    volunteer_client.post_edit(recording, volunteer_client.build_edit(recording, "dog", "Dog"))
    Edit.objects.filter(state="pending").update(created=timezone.now() - timedelta(minutes=2))
    secret = create_token(create_user("root", is_superuser=True), "Prometheus")[1]
    page = guest_client.get("/metrics", headers={"Authorization": f"Bearer {secret}"}).text
    samples = (
        sample for family in text_string_to_metric_families(page) for sample in family.samples
    )
    values = {
        (sample.name.removeprefix("doslova_"), *sample.labels.values()): sample.value
        for sample in samples
    }
    assert (values["edits", "accepted"], values["edits", "pending"]) == (1, 1)
    assert 120 <= values["edit_wait_seconds",] < 180
    assert values["request_seconds_count", "api/recordings/<int:pk>/edits/", "2xx"] >= 2


def test_doctor_reports_each_fault_with_a_hint(recording, doslova_cli, settings):
    assert doslova_cli("doctor", "--thorough").exit_code == 0
    settings.SEARCH_URL = f"http://127.0.0.1:{find_free_port()}"
    Recording.objects.update(peaks="recordings/1/lost")
    recording.segments.filter(pk=recording.segments.first().pk).update(rows=[])
    result = doslova_cli("doctor", "--thorough")
    search_line, files_line, history_line = (
        line for line in result.stdout.splitlines() if "WRONG" in line
    )
    assert (
        "DOSLOVA_SEARCH_URL" in search_line
        and "recordings/1/lost" in files_line
        and "talk" in history_line
    )
    assert result.exit_code == 1


def test_partial_cluster_configuration_is_rejected(doslova_cli):
    result = doslova_cli("doctor", env={"DOSLOVA_REDIS_URL": "redis://x", "DOSLOVA_FILES": None})
    assert result.exit_code == 1 and "DOSLOVA_FILES" in result.stderr


def test_django_deployment_check_passes(monkeypatch):
    monkeypatch.setenv("DOSLOVA_PUBLIC_URL", "https://archive.example.org")
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE")
    command = [
        sys.executable,
        REPOSITORY_ROOT / "manage.py",
        "check",
        "--deploy",
        "--fail-level",
        "WARNING",
    ]
    assert "no issues" in subprocess.run(command, capture_output=True, text=True).stdout
