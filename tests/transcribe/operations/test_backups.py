"""Backups, restored by the real command into a separate site."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from django.db import connection

from benchmarks.harness.server import DOSLOVA_EXECUTABLE
from tests.transcribe.seeded_site import SeededSite
from transcribe.cli.startup import CLUSTER_VARIABLES
from transcribe.corpus.models.change import Change
from transcribe.operations.backup.archive import MANIFEST_NAME, TABLES_PREFIX
from transcribe.operations.backup.create import create_backup
from transcribe.restrictions.services.restrictions import create_restriction

EMPTY_MANIFEST = {
    "format": 1,
    "made": "2026-01-01T00:00:00+00:00",
    "migrations": [],
    "tables": [],
    "folders": [],
    "secret_key": "key",
}


def run_site_command(site_environment, *arguments):
    inherited_environment = {
        name: value
        for name, value in os.environ.items()
        if name not in (*CLUSTER_VARIABLES, "DJANGO_SETTINGS_MODULE")
    }
    command = [DOSLOVA_EXECUTABLE, *map(str, arguments)]
    return subprocess.run(
        command, env=inherited_environment | site_environment, capture_output=True, text=True
    )


def read_backup_contents(path):
    """Return each table's rows and each file's CRC. JSON is parsed, as PostgreSQL reformats it."""

    def parse_cell(cell):
        is_json = isinstance(cell, str) and cell[:1] in ("[", "{") and cell[-1] in "]}"
        return json.loads(cell) if is_json and cell != "[restricted]" else cell

    with ZipFile(path) as archive:
        return {
            name: [list(map(parse_cell, json.loads(line))) for line in archive.open(name)]
            if name.startswith(TABLES_PREFIX)
            else archive.getinfo(name).CRC
            for name in archive.namelist()
            if name != MANIFEST_NAME
        }


def test_backup_round_trips_between_a_single_machine_and_a_cluster(
    recording, volunteer_client, doslova_cli, tmp_path, empty_cluster
):
    SeededSite(recording)
    volunteer_client.edit_text(recording, "doll", "dog")
    create_restriction(recording, (30, 32), "A name", None)
    first_path, second_path = tmp_path / "first.zip", tmp_path / "second.zip"
    assert doslova_cli("backup", first_path).exit_code == 0
    assert first_path.stat().st_mode & 0o077 == 0

    # Restore into a cluster, then restore the cluster's backup on a single machine.
    single_machine = {"DOSLOVA_DATA": str(tmp_path / "single-machine")}
    for site, source in ((empty_cluster, first_path), (single_machine, second_path)):
        assert (result := run_site_command(site, "restore", source)).returncode == 0, result.stderr
        assert "dog" in run_site_command(site, "search", "dog").stdout
        assert run_site_command(site, "backup", second_path).returncode == 0
        assert read_backup_contents(second_path) == read_backup_contents(first_path)
    assert "has data already" in run_site_command(single_machine, "restore", first_path).stderr


def test_backup_neither_blocks_nor_includes_concurrent_edits(recording, volunteer_client, tmp_path):
    def submit_edit():
        state = volunteer_client.edit_text(recording, "doll", "dog")["state"]
        connection.close()
        return state

    states = []

    def edit_on_progress(fraction):
        if fraction > 0 and not states:
            states.append(ThreadPoolExecutor().submit(submit_edit).result(30))

    change_count = Change.objects.count()
    assert create_backup(tmp_path / "site.zip", lambda step: edit_on_progress) == []
    backup_contents = read_backup_contents(tmp_path / "site.zip")
    assert states == ["accepted"] and Change.objects.count() == change_count + 1
    assert len(backup_contents["tables/corpus.change.jsonl"][1:]) == change_count
    assert backup_contents["tables/corrections.edit.jsonl"][1:] == []


@pytest.mark.parametrize(
    ("manifest", "expected_error"),
    [
        (None, "no Doslova backup"),
        ({"format": 2}, "newer Doslova"),
        (EMPTY_MANIFEST | {"migrations": [["corpus", "9999_later"]]}, "newer Doslova"),
        (EMPTY_MANIFEST, "it names files/../outside"),
        (["not", "an", "object"], "is damaged"),
        (EMPTY_MANIFEST | {"format": "one"}, "is damaged"),
        (EMPTY_MANIFEST | {"secret_key": None}, "no valid “secret_key”"),
        (EMPTY_MANIFEST | {"made": "yesterday"}, "is damaged"),
    ],
)
def test_invalid_backup_is_rejected(doslova_cli, tmp_path, manifest, expected_error):
    with ZipFile(tmp_path / "site.zip", "w") as archive:
        archive.writestr("files/../outside", "text")
        archive.writestr(MANIFEST_NAME if manifest else "other", json.dumps(manifest))
    result = doslova_cli("restore", tmp_path / "site.zip")
    assert result.exit_code == 1 and expected_error in result.stderr


def test_backup_of_an_empty_site_keeps_the_existing_file(doslova_cli, tmp_path):
    (tmp_path / "site.zip").write_text("last night's")
    assert "is empty" in doslova_cli("backup", tmp_path / "site.zip").stderr
    assert (tmp_path / "site.zip").read_text() == "last night's"
