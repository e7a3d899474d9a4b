"""Chromium against a real server, whose database the tests share.

The database is not reset between tests: each test creates its own collection and users.
"""

import shutil

import pytest
from django.conf import settings
from django.core.management import call_command
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from benchmarks.harness.cluster import run_cluster
from benchmarks.harness.server import run_server
from benchmarks.harness.waiting import wait_until
from tests.browser.editor import open_editor  # noqa: F401
from tests.factories import (
    create_demo_recording,
    create_test_collection,
    create_user,
    install_bootstrap_model,
)
from transcribe.accounts.models import Role
from transcribe.corpus.models.collection import Collection, Visibility
from transcribe.jobs.models import Job

CHROMIUM_ARGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
expect.set_options(timeout=30_000)


def wait_for_jobs():
    wait_until(lambda: not Job.objects.filter(state__in=["queued", "running"]).exists(), 300)


@pytest.fixture(scope="package")
def server(django_db_setup, django_db_blocker, tmp_path_factory):
    with django_db_blocker.unblock(), pytest.MonkeyPatch.context() as patch:
        # Playwright runs an event loop in this thread, so Django detects an async context.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        install_bootstrap_model("en")
        if settings.IS_CLUSTER:
            with run_cluster(tmp_path_factory.mktemp("cluster")) as servers:
                yield servers[0]
        else:
            with run_server() as local_server:
                yield local_server
        call_command("flush", interactive=False, verbosity=0)


@pytest.fixture(scope="package")
def browser(server):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_ARGS)


@pytest.fixture
def collection(server):
    collection = create_test_collection()
    yield collection
    # All tests share one site, so a public collection would appear in the others' searches.
    Collection.objects.filter(pk=collection.pk).update(visibility=Visibility.PRIVATE)


@pytest.fixture
def recording(collection):
    """The demo recording, with its automatic transcript."""
    return create_demo_recording(collection, wait=wait_for_jobs)


@pytest.fixture
def owner(collection):
    return create_user("owner", collection, Role.ADMIN)


@pytest.fixture
def volunteer(collection):
    return create_user("volunteer", collection, Role.VOLUNTEER)


@pytest.fixture
def teammate(collection):
    return create_user("teammate", collection, Role.VOLUNTEER)


@pytest.fixture
def open_page(browser, server):
    """A function that opens `path` in a new browser context, logged in as `user`."""
    contexts, page_errors = [], []

    def create_page(user=None, path="/", **options):
        options = {"viewport": {"width": 1280, "height": 800}, **options}
        context = browser.new_context(base_url=server.url, **options)
        contexts.append(context)
        context.on("weberror", lambda failure: page_errors.append(failure.error))
        if user:
            client = Client()
            client.force_login(user)
            session = client.cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies([{"name": session.key, "value": session.value, "url": server.url}])
        page = context.new_page()
        page.goto(path)
        return page

    yield create_page
    for context in contexts:
        context.close()
    assert not page_errors
