"""Applying migrations, and detecting data from a newer release."""

from collections.abc import Iterable

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from transcribe.core.exceptions import ServiceError
from transcribe.core.locks import hold_site_lock

Migration = tuple[str, str]


def require_known_migrations(
    executor: MigrationExecutor, migrations: Iterable[Migration], source_name: str
) -> None:
    """Raise `ServiceError`, naming `source_name`, if this release lacks any of `migrations`."""
    if set(migrations).difference(executor.loader.disk_migrations):
        raise ServiceError(
            "%(source)s was written by a newer Doslova. Upgrade this one.", source=source_name
        )


def apply_migrations() -> None:
    with hold_site_lock("migrate"):
        executor = MigrationExecutor(connection)
        require_known_migrations(executor, executor.loader.applied_migrations, "The database")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
