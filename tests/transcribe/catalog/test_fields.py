from importlib import import_module

from django.apps import apps
from django.forms import model_to_dict
from django.utils.html import escape

from transcribe.catalog.models import Field
from transcribe.catalog.selectors.values import list_field_values

FIELDS_URL = "/api/collections/tapes/fields/"


def send_json(method, url, **data):
    response = method(url, data, content_type="application/json")
    return response.status_code, response.json()


def test_migration_gives_an_existing_collection_the_default_fields(collection):
    def list_fields():
        return [model_to_dict(field, exclude=["id"]) for field in collection.catalog_fields.all()]

    expected = list_fields()
    Field.objects.all().delete()
    import_module("transcribe.catalog.migrations.0002_add_default_fields").add_default_fields(
        apps, None
    )
    assert (list_fields(), len(expected)) == (expected, 11)


def test_admin_adds_moves_and_deletes_a_field(collection, owner_client):
    status, field = send_json(owner_client.post, FIELDS_URL, label="Reel speed")
    assert (status, field["key"], field["position"], field["is_public"]) == (
        201,
        "reel-speed",
        12,
        False,
    )
    url = f"{FIELDS_URL}{field['id']}/"
    changed = send_json(owner_client.patch, url, position=2, label="Speed")[1]
    assert changed == field | {"position": 2, "label": "Speed"}
    labels = [row["label"] for row in owner_client.get(FIELDS_URL).json()["results"]]
    assert labels[:3] == ["Creator", "Speed", "Contributor"]
    for label in ("speed", "Title", "dc:creator", ""):
        assert send_json(owner_client.post, FIELDS_URL, label=label)[0] == 400, label
    assert owner_client.delete(url).status_code == 204
    assert list(collection.catalog_fields.values_list("position", flat=True)) == [*range(1, 12)]


def test_api_changes_only_the_values_that_it_is_sent(described_recordings, owner_client):
    url = f"/api/recordings/{described_recordings[0].pk}/details/"
    fields = {"subject": ["peace", "work"], "phone": [], "publisher": "Museum"}
    details = send_json(owner_client.patch, url, fields=fields)[1]
    assert (details["date"], details["date_precision"]) == ("1984-01-01", "year")
    assert details["fields"].keys().isdisjoint({"phone"})
    expected = {"subject": ["peace", "work"], "publisher": ["Museum"], "coverage": ["Třebíč"]}
    assert details["fields"].items() >= expected.items()
    assert send_json(owner_client.patch, url, **details) == (200, details)
    for invalid in (
        {"fields": {"missing": "x"}},
        {"fields": {"identifier": ["1", "2"]}},
        {"date": "1980s"},
        {"date": "\ud800"},
        {"fields": {"\ud800": "x"}},
    ):
        assert send_json(owner_client.patch, url, title="Changed", **invalid)[0] == 400
    assert owner_client.get(url).json() == details
    details = send_json(owner_client.patch, url, date="1990-05")[1]
    assert (details["date"], details["date_precision"]) == ("1990-05-01", "month")
    assert send_json(owner_client.patch, url, date=None)[1]["date"] is None


def test_stale_details_page_reverts_no_other_value(described_recordings, owner_client):
    recording = described_recordings[0]
    data = {"title": "The mill", "date": "1984"} | {
        "field-coverage": "Brno",
        "initial-field-coverage": "Brno",
        "field-creator": "Eva",
        "initial-field-creator": "Nováková, Žofie",
    }
    assert owner_client.post(f"/r/{recording.pk}/details/", data).status_code == 302
    texts = {value.key: value.texts for value in list_field_values(recording)}
    assert (texts["creator"], texts["coverage"], texts["identifier"]) == (
        ["Eva"],
        ["Třebíč"],
        ["OH-12"],
    )


def test_pages_add_show_and_delete_a_field(described_recordings, owner_client, guest_client):
    url = "/c/tapes/fields/"
    assert "There is a field “Place” already." in owner_client.post(url, {"label": "Place"}).text
    assert "Reel</bdi>" in owner_client.post(url, {"label": "Reel"}, follow=True).text
    field_url = f"{url}{Field.objects.get(key='phone').pk}/"
    details_url = f"/r/{described_recordings[0].pk}/details/"
    assert "555 0100" in owner_client.get(field_url).text
    owner_client.post(field_url, {"label": "Phone", "is_public": "on"})
    assert "555 0100" in guest_client.get(details_url).text
    owner_client.post(f"{field_url}delete/")
    assert "555 0100" not in owner_client.get(details_url).text


def test_list_value_links_to_the_recordings_that_have_it(described_recordings, guest_client):
    url = "/search/?collection=tapes&field=subject&value=war"
    details_page = guest_client.get(f"/r/{described_recordings[0].pk}/details/").text
    assert f'<a href="{escape(url)}">war</a>' in details_page
    assert "1 recording in the catalogue" in guest_client.get(url).text
