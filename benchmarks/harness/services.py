"""Controls the servers of `make services`, and creates empty sites on them."""

import os
import random
import signal
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import httpx
import psycopg
import redis

from benchmarks.harness.paths import REPOSITORY_ROOT
from benchmarks.harness.server import list_child_pids
from benchmarks.harness.waiting import wait_until

SERVICES_SCRIPT = REPOSITORY_ROOT / "deploy" / "services"
SERVICES_DIRECTORY = REPOSITORY_ROOT / ".cache" / "services"
SERVICE_NAMES = ("opensearch", "postgres", "redis", "s3")
S3_BUCKET = "doslova"


def get_service_urls() -> dict[str, str]:
    """Return the URL of each running service, by name."""
    output = subprocess.run([SERVICES_SCRIPT, "status"], capture_output=True, text=True).stdout
    return {line.split()[0]: line.split()[-1] for line in output.splitlines()}


def kill_service(name: str) -> None:
    parent_pid = int((SERVICES_DIRECTORY / f"{name}.pid").read_text())
    for pid in (parent_pid, *list_child_pids(parent_pid)):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def start_services(*names: str) -> None:
    """Start the named services, or all of them."""
    command = [str(SERVICES_SCRIPT), "start", *names]
    # Retry, because PostgreSQL does not start until its previous processes have exited.
    wait_until(lambda: subprocess.run(command, capture_output=True).returncode == 0, timeout=600)


@contextmanager
def create_empty_site(tablespace_parent: Path | None = None) -> Iterator[dict[str, str]]:
    """Yield the environment variables of a temporary site, except for DOSLOVA_DATA.

    If `tablespace_parent` is given, PostgreSQL stores the site's tables under that directory.
    """
    urls, site_name = get_service_urls(), f"doslova_{uuid.uuid4().hex[:12]}"
    postgres_url = urls["postgres"]
    redis_database = random.SystemRandom().randrange(1024)
    variables = {
        "DOSLOVA_DATABASE_URL": f"{postgres_url.rpartition('/')[0]}/{site_name}",
        "DOSLOVA_REDIS_URL": f"{urls['redis'].rpartition('/')[0]}/{redis_database}",
        "DOSLOVA_SEARCH_URL": urls["opensearch"],
        "DOSLOVA_FILES": f"s3://{S3_BUCKET}/{site_name}",
        "DOSLOVA_SECRET_KEY": uuid.uuid4().hex * 2,
        "AWS_ENDPOINT_URL": urls["s3"],
        "AWS_ACCESS_KEY_ID": "doslova",
        "AWS_SECRET_ACCESS_KEY": "doslova",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    credentials = {"aws_access_key_id": "doslova", "aws_secret_access_key": "doslova"}
    s3 = boto3.resource("s3", "us-east-1", endpoint_url=urls["s3"], **credentials)
    bucket = s3.Bucket(S3_BUCKET)
    if not bucket.creation_date:
        with suppress(bucket.meta.client.exceptions.ClientError):
            bucket.create()
    redis.from_url(variables["DOSLOVA_REDIS_URL"]).flushdb()
    tablespace = "DEFAULT"
    if tablespace_parent:
        tablespace, location = site_name, tablespace_parent / "tables"
        location.mkdir()
        os.chown(location, (SERVICES_DIRECTORY / "postgres").stat().st_uid, -1)
        _execute_sql(postgres_url, f"CREATE TABLESPACE {tablespace} LOCATION '{location}'")
    _execute_sql(postgres_url, f"CREATE DATABASE {site_name} TABLESPACE {tablespace}")
    try:
        yield variables
    finally:
        _delete_search_indexes(variables["DOSLOVA_DATABASE_URL"], urls["opensearch"])
        _execute_sql(postgres_url, f"DROP DATABASE {site_name} WITH (FORCE)")
        _execute_sql(postgres_url, f"DROP TABLESPACE IF EXISTS {site_name}")
        bucket.objects.filter(Prefix=site_name).delete()


def _delete_search_indexes(database_url: str, opensearch_url: str) -> None:
    with suppress(psycopg.Error), psycopg.connect(database_url) as connection:
        for (index_name,) in connection.execute("SELECT name FROM search_index"):
            httpx.delete(f"{opensearch_url}/{index_name}-index", timeout=60)


def _execute_sql(database_url: str, statement: str) -> None:
    with psycopg.connect(database_url, autocommit=True) as connection:
        connection.execute(statement)
