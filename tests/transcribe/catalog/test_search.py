import json

from transcribe.chapters.services import Content, create_chapter
from transcribe.corpus.models import Recording

MILL, SCHOOL = "The mill", "School days"
EXPECTED_TITLES = {
    "q=novakova": [MILL],
    "q=ŽOFIE": [MILL],
    "q=TŘEBÍČ": [MILL],
    "q==trebic": [],
    "q=mills": [MILL, SCHOOL],
    "q==mills": [MILL],
    "q=school OR left": [SCHOOL, MILL],
    "q=mill NOT teacher": [MILL],
    "q=mill kral": [SCHOOL],
    "q=war": [MILL],
    "q=war*": [MILL, SCHOOL],
    "q=*saw": [SCHOOL],
    "q=OH-12": [MILL],
    'q="child labour"': [MILL],
    'q="left war"': [],
    "q=/s t/": [],
    "field=subject&value=WAR": [MILL],
    "field=subject&value=war child": [],
    "field=Narrator&value=zofie": [MILL],
    "field=narrator&value=zófie": [],
    "field=title&value=school&field=place&value=warsaw": [SCHOOL],
    "field=title&value=school&field=place&value=trebic": [],
    "q=mill&field=place&value=warsaw": [SCHOOL],
    "since=1984-06-15&until=1984-06-15": [MILL],
    "since=1985": [SCHOOL],
    "until=1985-02": [MILL],
}


def list_titles(client, url):
    page = client.get(url).json()
    return [hit["title"] for hit in page.get("results", page.get("hits"))]


def test_queries_and_filters_select_recordings(described_recordings, guest_client):
    assert {
        query: list_titles(guest_client, f"/api/search/recordings/?{query}")
        for query in EXPECTED_TITLES
    } == EXPECTED_TITLES
    [hit] = guest_client.get("/api/search/recordings/?q=zofie").json()["results"]
    assert hit["matches"] == [
        {
            "field": "creator",
            "label": "Narrator",
            "left": "Nováková, ",
            "match": "Žofie",
            "right": "",
        }
    ]
    assert guest_client.get("/api/search/recordings/?field=subject").status_code == 400


def test_field_and_date_filters_apply_to_speech(described_recordings, guest_client):
    assert list_titles(guest_client, "/api/search/?q=hello&field=place&value=trebic") == [MILL]
    assert list_titles(guest_client, "/api/search/?q=hello&since=1985-03-20") == [SCHOOL]
    assert b",School days,1985-03," in guest_client.get("/api/search/hits.csv?q=hello").getvalue()
    url = "/search/annotations/?q=x&since=1984&field=place&value=trebic"
    assert '<input type="hidden" name="value" value="trebic">' in guest_client.get(url).text


def test_hidden_recording_is_in_no_section(described_recordings, guest_client, owner_client):
    mill = described_recordings[0]
    create_chapter(mill, owner_client.user, Content(0, "The mill burns", "In winter."))
    for changes in (
        {},
        {"status": "complete"},
        {"status": "published", "embargo_until": "2999-01-01"},
    ):
        Recording.objects.filter(pk=mill.pk).update(**changes)
        page = guest_client.get("/search/?q=mill").text
        assert ("The mill burns" in page, "2 recordings in the" in page) == (not changes,) * 2
        expected = [] if changes else [MILL]
        for query in ("chapters/?q=winter", "recordings/?q=zofie", "recordings/?until=1984"):
            assert list_titles(guest_client, f"/api/search/{query}") == expected
    assert "The mill burns" in owner_client.get("/search/?q=mill&in=chapters").text


def test_command_searches_and_filters_the_catalog(described_recordings, doslova_cli):
    result = doslova_cli("search", "trebic", "--catalog")
    assert result.stdout == "The mill\t1984\tPlace: Třebíč\n"
    result = doslova_cli(
        "search", "hello", "--field", "subjects=school", "--since", "1985", "--json"
    )
    assert [hit["title"] for hit in json.loads(result.stdout)] == [SCHOOL]
    result = doslova_cli("search", "", "--catalog", "--until", "1984")
    assert result.stdout == "The mill\t1984\n"
    assert "no field “x”" in doslova_cli("search", "a", "--field", "x=y").output
    assert (
        "takes none of --since" in doslova_cli("search", "a", "--books", "--since", "1984").output
    )
