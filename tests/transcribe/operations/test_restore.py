"""Restoring a damaged backup, and one that predates a restriction or an account deletion."""

import random
import shutil
import sqlite3
from contextlib import closing
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.apps import apps
from django.conf import settings as django_settings
from django.core.management import call_command

from tests.factories import create_user
from tests.transcribe.transcripts import get_recording_text
from transcribe.accounts.models import Role, User
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.corpus.models.recording import Recording
from transcribe.members.services.account_deletion import delete_account
from transcribe.operations.backup.archive import MANIFEST_NAME, open_backup
from transcribe.operations.backup.tables import dump_table, get_backup_models
from transcribe.operations.privacy.journal import (
    JOURNAL_DIRECTORY,
    AccountDeletionRecord,
    RestrictionRecord,
    read_journal_records,
    write_journal_records,
    write_missing_journal_records,
)
from transcribe.restrictions.models import Restriction
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction


@pytest.fixture(autouse=True)
def empty_journal(monkeypatch):
    monkeypatch.setattr("transcribe.search.services.rebuilding.GRACE_SECONDS", 0)
    file_storage.remove_entry(JOURNAL_DIRECTORY)


@pytest.fixture
def old_backup(recording, collection, doslova_cli, tmp_path):
    """A backup from before “doll” is restricted and the only admin deletes their account."""
    admin = create_user("ludmila", collection, Role.ADMIN, email="ludmila@example.org")
    assert doslova_cli("backup", tmp_path / "old.zip").exit_code == 0
    words = (word for segment in recording.segments.all() for word in segment.words)
    word = next(word for word in words if word.wordform == "doll")
    create_restriction(recording, (word.start, word.end), "A name", None)
    create_user("successor", collection, Role.ADMIN)
    delete_account(admin)
    return tmp_path / "old.zip"


def clear_database():
    call_command("flush", interactive=False)


def clear_site():
    clear_database()
    file_storage.remove_entry(JOURNAL_DIRECTORY)


def assert_reapplied(result):
    assert result.exit_code == 0, result.output
    assert "Restricted again" in result.stdout and "It was an admin's" in result.stdout
    assert "doll" not in get_recording_text(Recording.objects.get())
    assert Restriction.objects.get().reason == "A name"
    dump = b"".join(chunk for model in get_backup_models(apps) for chunk in dump_table(model))
    assert b"ludmila" not in dump


def test_journal_is_reapplied_after_database_loss(old_backup, doslova_cli):
    clear_database()
    assert_reapplied(doslova_cli("restore", old_backup))
    assert "doll" not in doslova_cli("search", "doll").stdout

    lift_restriction(Restriction.objects.get(), None)
    clear_database()
    result = doslova_cli("restore", old_backup)
    assert "Restricted again" not in result.stdout and "doll" in get_recording_text(
        Recording.objects.get()
    )


def test_newer_backup_in_the_same_directory_is_read(old_backup, doslova_cli, tmp_path):
    # Release 0.1.0 wrote no journal. Advance `made`, whose resolution is only one second.
    file_storage.remove_entry(JOURNAL_DIRECTORY)
    doslova_cli("backup", tmp_path / "current")
    newer_path = tmp_path / "newer.zip"
    rewrite_member(tmp_path / "current", newer_path, MANIFEST_NAME, b'"made": "2', b'"made": "3')
    (tmp_path / "unrelated.zip").write_text("not a backup")
    clear_site()
    result = doslova_cli("restore", old_backup)
    assert_reapplied(result)
    assert str(newer_path) in result.stdout


@pytest.mark.parametrize("source", ["journal", "database"])
def test_reapply_from_reads_an_old_data_directory(old_backup, doslova_cli, tmp_path, source):
    (old_directory := tmp_path / "old-data").mkdir()
    if source == "database" and not django_settings.IS_CLUSTER:
        with closing(
            sqlite3.connect(django_settings.DATA_DIRECTORY / "doslova.sqlite3")
        ) as database:
            database.execute("VACUUM INTO ?", [str(old_directory / "doslova.sqlite3")])
    else:
        (old_directory / "doslova.sqlite3").write_text("damaged" * 1000)
        for name in file_storage.list_directory(JOURNAL_DIRECTORY):
            (target := old_directory / "files" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file_storage.get_local_path(name), target)
    clear_site()
    result = doslova_cli("restore", old_backup)
    assert "applied again: 0" in result.stdout and "--reapply-from" in result.stderr
    assert "doll" in get_recording_text(Recording.objects.get())

    assert_reapplied(doslova_cli("restore", "--reapply-from", old_directory))
    assert "applied again: 0" in doslova_cli("restore", "--reapply-from", old_directory).stdout


def test_records_of_another_site_match_nothing(recording, volunteer_client, doslova_cli, tmp_path):
    other_time = "2020-01-01T00:00:00+00:00"
    records = [
        RestrictionRecord(recording.pk, other_time, 1.0, 2.0, False, ""),
        AccountDeletionRecord(volunteer_client.user.pk, other_time),
    ]
    write_journal_records(records)
    doslova_cli("backup", tmp_path / "site.zip")
    assert (
        "applied again: 0" in doslova_cli("restore", "--reapply-from", tmp_path / "site.zip").stdout
    )
    assert not Restriction.objects.exists() and not User.objects.get().is_deleted
    assert (
        "neither a readable database" in doslova_cli("restore", "--reapply-from", tmp_path).stderr
    )


def test_missing_journal_records_are_written(old_backup):
    file_storage.remove_entry(JOURNAL_DIRECTORY)
    write_missing_journal_records()
    assert len(read_journal_records(file_storage)) == 2


def rewrite_member(source, target, name, old, new):
    with ZipFile(source) as original, ZipFile(target, "w", ZIP_DEFLATED) as copy:
        for member in original.namelist():
            content = original.read(member)
            assert member != name or old in content
            copy.writestr(member, content.replace(old, new) if member == name else content)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (MANIFEST_NAME, b'"format"', b"format"),
        ("tables/accounts.user.jsonl", b"owner", b"\xff\xfe"),
        ("tables/accounts.user.jsonl", b'"owner"', b"null"),
        ("tables/accounts.user.jsonl", b"]\n[", b"]\n[0]\n["),
        ("tables/accounts.user.jsonl", b"+00:00", b" o'clock"),
        ("tables/corpus.membership.jsonl", b"false]", b"false"),
    ],
)
def test_corrupt_member_gives_a_one_line_error_and_an_empty_site(
    owner_client, doslova_cli, tmp_path, name, old, new
):
    doslova_cli("backup", tmp_path / "intact")
    rewrite_member(tmp_path / "intact", tmp_path / "damaged.zip", name, old, new)
    clear_database()
    result = doslova_cli("restore", tmp_path / "damaged.zip")
    assert result.exit_code == 1 and "is damaged" in result.stderr.splitlines()[-1]
    assert not User.objects.exists()


def test_corruption_at_any_offset_raises_only_service_error(tmp_path):
    manifest = b"""{"format": 1, "made": "2026-01-01T00:00:00+00:00", "migrations": [],
        "tables": [], "folders": [], "secret_key": "key"}"""
    with ZipFile(path := tmp_path / "site.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST_NAME, manifest)
    intact_bytes, rng, error_count = path.read_bytes(), random.Random(0), 0
    for offset in range(len(intact_bytes)):
        for value in (1, 12, 14, 93, 255, rng.randrange(256)):
            path.write_bytes(intact_bytes[:offset] + bytes([value]) + intact_bytes[offset + 1 :])
            try:
                with open_backup(path) as (_archive, loaded_manifest):
                    assert loaded_manifest["secret_key"] == "key"
            except ServiceError:
                error_count += 1
    assert error_count > len(intact_bytes)
