"""The diagnostics that `doslova doctor` prints."""

from collections.abc import Iterator
from typing import NamedTuple

from django.conf import settings
from django.db import connection
from django.db.models import Count, Max

from aligner.exceptions import MfaError
from aligner.mfa.environment import MfaEnvironment
from recognizer.checkpoints import fetch_checkpoint, find_cached_checkpoint
from recognizer.pretrained import VOTING_MODEL, get_component_models
from transcribe.accounts.selectors import has_site_admin
from transcribe.core.disk import MIN_FREE_BYTES, get_free_bytes, is_disk_full
from transcribe.core.process_roles import PROCESS_ROLES, get_running_roles
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.history import is_consistent_with_log
from transcribe.corrections.selectors.delays import get_current_delays
from transcribe.jobs.models import Job
from transcribe.model_registry.models import MfaVersion
from transcribe.model_registry.selectors import get_collection_model_names
from transcribe.operations.database_schema import apply_migrations
from transcribe.operations.inventory import find_missing_files
from transcribe.operations.monitoring.health import run_health_checks
from transcribe.operations.monitoring.metrics import get_oldest_pending_edit_age
from transcribe.search.selectors.indexes import count_stale_recordings

LOW_DISK_BYTES = 2 * 10**9
MAX_PENDING_SECONDS = 300
MAX_LISTED_FILE_COUNT = 3
HINTS = {
    "database": "Start it, and check DOSLOVA_DATABASE_URL.",
    "disk": "Free some space in DOSLOVA_DATA.",
    "model": "Run `doslova doctor --download` on each machine that runs “listening”.",
    "storage": "Check DOSLOVA_FILES, its permissions and, for S3, the AWS_ variables.",
    "search": "Start it, and check DOSLOVA_SEARCH_URL and, for a private certificate authority, "
    "DOSLOVA_SEARCH_CA_FILE. The index then catches up by itself.",
    "redis": "Start it, and check DOSLOVA_REDIS_URL. Edits are kept, and wait for it.",
}
RESTORE_HINT = "Restore a backup into an empty site."


class Diagnostic(NamedTuple):
    message: str
    hint: str = ""
    # False for a passed check or an informational note.
    is_failure: bool = True


def _build_note(message: str, hint: str = "") -> Diagnostic:
    return Diagnostic(message, hint, is_failure=False)


def get_site_model_names() -> list[str]:
    """Return the models that the settings alone require, so the database need not be running."""
    draft_models = get_component_models(settings.DRAFT_MODEL or VOTING_MODEL, language="")
    names = settings.ENCODER, settings.TRANSDUCER, *draft_models
    return list(dict.fromkeys(filter(None, names)))


def run_diagnostics(thorough: bool, download: bool = False) -> Iterator[Diagnostic]:
    """Yield the result of each check.

    `thorough` adds the slow data integrity checks. `download` fetches the collections' models.
    """
    health_errors = run_health_checks()
    for dependency, error_message in health_errors.items():
        if error_message:
            yield Diagnostic(f"{dependency}: {error_message}.", HINTS[dependency])
        else:
            yield _build_note(f"{dependency}: it works.")
    yield from _check_machine()
    if not health_errors["database"]:
        apply_migrations()
        yield from _check_collection_models(download)
        yield from _check_processes_and_queues()
        yield from _check_delays()
        yield _check_mfa()
        if not health_errors["storage"]:
            yield _check_stored_files()
        if thorough:
            yield from _check_data_integrity()


def _check_machine() -> Iterator[Diagnostic]:
    # A full disk has already failed its own check.
    if MIN_FREE_BYTES <= (free_bytes := get_free_bytes(settings.DATA_DIRECTORY)) < LOW_DISK_BYTES:
        yield Diagnostic(f"disk: only {free_bytes / 10**9:.1f} GB are free.", HINTS["disk"])
    if settings.PUBLIC_URL.startswith("http:"):
        hint = "Put a TLS proxy in front, and give its https address as DOSLOVA_PUBLIC_URL."
        yield _build_note("address: passwords travel unencrypted.", hint)
    yield from map(_check_model, get_site_model_names())


def _check_collection_models(download: bool) -> Iterator[Diagnostic]:
    for model_name in sorted(get_collection_model_names().difference(get_site_model_names())):
        if download:
            fetch_checkpoint(model_name)
        yield _check_model(model_name)


def _check_model(model_name: str) -> Diagnostic:
    if find_cached_checkpoint(model_name):
        return _build_note(f"model: {model_name} is here.")
    hint = "It comes on first use, or now by `doslova doctor --download`."
    return _build_note(f"model: {model_name} is not here yet.", hint)


def _check_processes_and_queues() -> Iterator[Diagnostic]:
    running_roles = get_running_roles()
    if not running_roles:
        yield _build_note("server: none is running.", "Start one with `doslova serve`.")
    for role in (role for role in PROCESS_ROLES if running_roles and role not in running_roles):
        yield Diagnostic(f"server: nothing runs “{role}”.", f"Start `doslova serve --only {role}`.")
    if not has_site_admin():
        yield _build_note("admin: there is none yet.", "Open the link that `doslova serve` prints.")
    if (pending_seconds := get_oldest_pending_edit_age()) > MAX_PENDING_SECONDS:
        hint = (
            "Look for “stays pending” in the server's log."
            if running_roles
            else "Start the server."
        )
        yield Diagnostic(
            f"edits: one has waited {pending_seconds / 60:.0f} minutes for its verdict.", hint
        )
    if job := Job.objects.filter(state=Job.State.FAILED).order_by("pk").last():
        hint = f"See Manage in the collection “{job.collection}”."
        yield _build_note(f"jobs: the last one that failed said: {job.message}", hint)
    if stale_count := count_stale_recordings():
        hint = "It catches up while a server runs. `doslova reindex` makes it anew."
        hint = HINTS["disk"] if is_disk_full() else hint
        yield _build_note(f"search: recordings that the index lags on: {stale_count}.", hint)


def _check_delays() -> Iterator[Diagnostic]:
    causes = get_current_delays().values("cause")
    for row in causes.annotate(edit_count=Count("pk"), example=Max("error_message")):
        message = f"edits: {row['edit_count']} cannot be checked: {row['example'].rstrip('.')}."
        yield Diagnostic(message, HINTS[row["cause"]])


def _check_mfa() -> Diagnostic:
    environment = MfaEnvironment.from_environ()
    try:
        environment.require_installed()
    except MfaError as error:
        if MfaVersion.objects.filter(active=True).exists():
            return Diagnostic(
                "MFA: it is missing, and a collection takes times from it.", str(error)
            )
        return _build_note("MFA: it is missing, and no collection takes times from it.", str(error))
    return _build_note(f"MFA: it is in {environment.prefix}.")


def _check_stored_files() -> Diagnostic:
    if missing_names := find_missing_files():
        examples = ", ".join(missing_names[:MAX_LISTED_FILE_COUNT])
        message = f"files: {len(missing_names)} are missing, such as {examples}."
        return Diagnostic(
            message, "Check DOSLOVA_FILES, or copy them back from files/ in a backup."
        )
    return _build_note("files: all are there.")


def _check_data_integrity() -> Iterator[Diagnostic]:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            if (check_result := cursor.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                yield Diagnostic(f"database: it is damaged ({check_result}).", RESTORE_HINT)
                return
    inconsistent_recordings = [
        recording
        for recording in Recording.objects.order_by("pk")
        if not is_consistent_with_log(recording)
    ]
    for recording in inconsistent_recordings:
        yield Diagnostic(
            f"history: the text of “{recording}” is not what its log gives.", RESTORE_HINT
        )
    if not inconsistent_recordings:
        yield _build_note("history: each transcript is what its log gives.")
