"""The reading page as the server renders it, its frame, and its API."""

import datetime

import pytest
from lxml import html

from tests.transcribe.reader.interview import build_segment, create_transcribed_recording
from transcribe.corpus.models.recording import Recording
from transcribe.restrictions.services.restrictions import create_restriction

ORIGIN = "https://archive.example"


def fetch_page(client, recording, suffix="read/"):
    response = client.get(f"/r/{recording.pk}/{suffix}")
    assert response.status_code == 200
    return html.fromstring(response.text)


def extract_texts(page, xpath):
    return [" ".join(element.text_content().split()) for element in page.xpath(xpath)]


def test_page_has_paragraphs_chapters_and_public_fields(guest_client, interview):
    interview.collection.catalog_fields.filter(key="identifier").update(is_public=False)
    page = fetch_page(guest_client, interview)
    assert extract_texts(page, "//*[@id='transcript']/*[@class]") == [
        "Ben 0:01 Where was the mill? Czech Kde byl mlýn?",
        "Ann 0:06 Partly automatic By the river bend. It belonged to Horatio until then. "
        "Czech Do té doby patřil Horatiovi.",
        "0:57 The floodThe water rises.",
        "Ann 0:58 Then came the flood.",
        "Ben 1:10 Automatic How high?",
        "Not transcribed, 1:20–1:25.",
    ]
    assert extract_texts(page, "//span[@class='automatic']") == ["river bend."]
    assert "A computer wrote 20% of this transcript" in page.text_content()
    assert extract_texts(page, "//*[@id='about']//dd")[-2:] == [
        "CC BY 4.0",
        "Narrator A. The mill. March 1984. Tapes. "
        f"Transcript version {interview.revision}. http://testserver/r/{interview.pk}/read/",
    ]
    assert "OH-17" not in html.tostring(page, encoding="unicode")


def test_restricted_passage_divides_its_paragraph_and_leaks_nothing(owner_client, interview):
    create_restriction(interview, (14.1, 14.9), "Horatio asked", None)
    for path in ("r/%d/read/", "r/%d/embed/", "api/recordings/%d/reading/", "r/%d/export/?as=ohms"):
        response = owner_client.get("/" + path % interview.pk)
        assert response.status_code == 200
        assert "Horati" not in response.text
    blocks = extract_texts(fetch_page(owner_client, interview), "//*[@id='transcript']/*")
    assert blocks[1:4] == [
        "Ann 0:06 Partly automatic By the river bend. It belonged to",
        "Restricted passage, 0:14–0:15. Its text and sound are withheld.",
        "Ann 0:15 until then.",
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("t=59.5&end=61", ["58.000"]), ("t=30", ["58.000"]), ("t=nan", []), ("t=1e9", [])],
)
def test_link_anchors_its_paragraph_without_javascript(guest_client, interview, query, expected):
    page = fetch_page(guest_client, interview, f"read/?{query}")
    assert page.xpath("//*[@id='passage']/@data-start") == expected


def test_scripts_keep_their_direction_and_spacing(guest_client, collection):
    segments = [
        build_segment(0, "<b>", "OK שלום לכולם"),
        build_segment(5, "B", "𠮷野家 <script>"),
    ]
    page = fetch_page(guest_client, create_transcribed_recording(collection, segments))
    assert extract_texts(page, "//*[@class='speaker']") == ["<b>", "B"]
    assert extract_texts(page, "//*[@class='text']") == ["OK שלום לכולם", "𠮷野家 <script>"]
    assert page.xpath("//*[@class='text']/@dir") == ["rtl", "ltr"]
    assert page.xpath("//@data-words")[1].startswith("2,0,100 1,100,100 ")


def test_frame_is_allowed_only_for_the_listed_origins(owner_client, interview):
    assert not fetch_page(owner_client, interview).xpath("//*[@id='embed-code']")
    interview.collection.embed_origins = [ORIGIN]
    interview.collection.save()
    response = owner_client.get(f"/r/{interview.pk}/embed/")
    assert f"frame-ancestors 'self' {ORIGIN}" in response["Content-Security-Policy"].split("; ")
    assert "X-Frame-Options" not in response
    assert not response.cookies
    assert "Cookie" not in response["Vary"]

    page_response = owner_client.get(f"/r/{interview.pk}/read/")
    assert "frame-ancestors 'none'" in page_response["Content-Security-Policy"]
    (embed_code,) = extract_texts(html.fromstring(page_response.text), "//*[@id='embed-code']")
    assert html.fromstring(embed_code).get("src") == f"http://testserver/r/{interview.pk}/embed/"


@pytest.mark.parametrize(
    "fields",
    [
        {"status": Recording.Status.SIGNED_OFF},
        {"embargo_until": datetime.date.max},
        {"withdrawn": True},
    ],
)
def test_frame_hides_from_an_admin_what_the_public_cannot_see(owner_client, interview, fields):
    Recording.objects.filter(pk=interview.pk).update(**fields)
    hidden, missing = (owner_client.get(f"/r/{pk}/embed/") for pk in (interview.pk, 10**30))
    assert hidden.status_code == 404
    assert hidden.text == missing.text
    assert hidden["Content-Security-Policy"] == missing["Content-Security-Policy"]
    assert "Not public" in fetch_page(owner_client, interview).text_content()


def test_api_returns_paragraphs_and_the_citation(guest_client, interview):
    reading = guest_client.get(f"/api/recordings/{interview.pk}/reading/").json()
    assert reading["paragraphs"][0] == {
        "start": 1,
        "end": 5,
        "speaker": "Ben",
        "text": "Where was the mill?",
        "authorship": "manual",
        "translations": [{"tier": "Czech", "language": "cs", "text": "Kde byl mlýn?"}],
    }
    assert reading["gaps"] == [{"start": 80, "end": 85, "is_restricted": False}]
    assert reading["citation"].startswith("Narrator A. The mill. March 1984. Tapes, OH-17. ")
