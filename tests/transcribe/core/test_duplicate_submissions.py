"""A form that is submitted twice acts once."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

from django.db import connection
from django.test import Client

from tests.factories import PASSWORD
from transcribe.core import duplicate_submissions

GUIDE_URL = "/c/tapes/guide/edit/"


def load_form(client, url, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(url).text)[1]
    return {"csrfmiddlewaretoken": token, **fields}


def submit_twice(client, url, form):
    """Submit concurrently with the same cookies, as a double click does. Return the responses."""

    def submit_form(_):
        browser = Client(enforce_csrf_checks=True)
        browser.cookies = deepcopy(client.cookies)
        response = browser.post(url, form)
        connection.close()
        return response

    with ThreadPoolExecutor(2) as executor:
        return list(executor.map(submit_form, range(2)))


def test_concurrent_duplicates_act_once_and_get_the_same_redirect(collection, owner_client):
    first, second = submit_twice(
        owner_client, GUIDE_URL, load_form(owner_client, GUIDE_URL, text="Verbatim.")
    )
    assert (first.status_code, first["Location"]) == (302, second["Location"])
    assert collection.guides.count() == 1


def test_duplicate_shows_the_one_token_that_was_created(owner_client):
    url = "/accounts/tokens/"
    responses = submit_twice(owner_client, url, load_form(owner_client, url, name="Export"))
    secrets = {re.search(r"doslova_[\w-]{20,}", response.text)[0] for response in responses}
    assert len(secrets) == owner_client.get("/api/tokens/").json()["total"] == 1


def test_duplicate_signup_logs_in_instead_of_rejecting_the_username(guest_client, owner_client):
    url = "/accounts/signup/"
    form = load_form(guest_client, url, username="newcomer", password1=PASSWORD, password2=PASSWORD)
    for response in submit_twice(guest_client, url, form):
        assert response.client.get("/api/me/").json()["name"] == "newcomer"


def test_other_fields_or_a_reloaded_page_make_a_new_submission(collection, owner_client):
    form = load_form(owner_client, GUIDE_URL, text="One.")
    for fields in (form, form | {"text": "Two."}, load_form(owner_client, GUIDE_URL, text="One.")):
        owner_client.post(GUIDE_URL, fields)
    assert collection.guides.count() == 3


def test_equal_submission_after_the_window_acts_again(owner_client, monkeypatch):
    monkeypatch.setattr(duplicate_submissions, "REPLAY_WINDOW_SECONDS", 0)
    url = "/accounts/tokens/"
    form = load_form(owner_client, url, name="Export")
    owner_client.post(url, form)
    owner_client.post(url, form)
    assert owner_client.get("/api/tokens/").json()["total"] == 2
