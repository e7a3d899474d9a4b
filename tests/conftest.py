import os

import pytest
from hypothesis import settings

from benchmarks.harness.paths import SHARED_DATA_DIRECTORY
from benchmarks.harness.services import SERVICE_NAMES, create_empty_site, get_service_urls
from transcribe.cli.startup import open_database

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data_directory():
    if not SHARED_DATA_DIRECTORY.is_dir():
        pytest.skip("the public evaluation data is not in ../shared/data")
    return SHARED_DATA_DIRECTORY


@pytest.fixture(scope="session")
def real_services():
    if set(get_service_urls()) != set(SERVICE_NAMES):
        pytest.skip("the cluster's servers are not running: start them with `make services`")


@pytest.fixture
def empty_cluster(real_services, tmp_path):
    """The environment variables of an empty site on PostgreSQL, Redis, OpenSearch and S3."""
    with create_empty_site() as environment:
        yield environment | {"DOSLOVA_DATA": str(tmp_path / "machine")}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Turn a skipped test into a failure in CI."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    """Use the real database in the test data directory, so that a server process can share it."""
    with django_db_blocker.unblock():
        open_database()
