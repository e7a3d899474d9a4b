"""Initialization for the commands that use the site's database."""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from transcribe.corpus.models.collection import Collection

# Setting either of these selects cluster mode.
CLUSTER_MODE_VARIABLES = ["DOSLOVA_DATABASE_URL", "DOSLOVA_REDIS_URL"]
# A cluster requires all of these. Otherwise each machine would have private copies of shared state.
CLUSTER_VARIABLES = [
    *CLUSTER_MODE_VARIABLES,
    "DOSLOVA_SEARCH_URL",
    "DOSLOVA_FILES",
    "DOSLOVA_SECRET_KEY",
]


def set_up_django() -> None:
    import django

    if any(map(os.environ.get, CLUSTER_MODE_VARIABLES)):
        if missing_names := [name for name in CLUSTER_VARIABLES if not os.environ.get(name)]:
            raise click.ClickException(
                f"A cluster also needs {', '.join(missing_names)} to be set."
            )
        if not all(map(find_spec, ("psycopg", "django_redis", "storages"))):
            raise click.ClickException("A cluster needs more packages: install doslova[cluster].")
    django.setup()


def open_database() -> None:
    """Set up Django, and apply any pending migrations."""
    set_up_django()
    from transcribe.operations.database_schema import apply_migrations

    apply_migrations()


def require_collection(name: str) -> Collection:
    """Return the collection `name`, or raise a usage error that lists the existing ones."""
    from transcribe.corpus.models.collection import Collection
    from transcribe.corpus.selectors.collections import find_collection

    if collection := find_collection(name):
        return collection
    existing_names = ", ".join(Collection.objects.values_list("name", flat=True)) or "none yet"
    raise click.UsageError(f"There is no collection “{name}”. Collections: {existing_names}.")
