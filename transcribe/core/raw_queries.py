"""Raw SQL for the queries that every poll and every edit runs.

The ORM takes several times as long to build one of them as the database takes to run it, and the
load benchmark needs that CPU. Use the ORM everywhere else.
"""

from django.db.models import Manager, Model


def fetch_first[M: Model](manager: Manager[M], sql: str, *params: object) -> M | None:
    """Return the first row of `sql` as a model instance, or None."""
    rows = list(manager.raw(f"{sql} LIMIT 1", params))
    return rows[0] if rows else None
