import csv
import datetime
import io
import json
import wave
from zipfile import ZipFile

import pytest
from praatio import textgrid

from tests.factories import create_stored_recording
from tests.transcribe.search.helpers import create_text_recording, search_matches
from tests.transcribe.transcripts import find_word
from timedtext.records import Segment, Word
from transcribe.search.services.indexing import index_stale_recordings

pytestmark = pytest.mark.usefixtures("search_backend")


def parse_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.fixture
def cat_recordings(collection, czech_collection):
    return [
        create_text_recording(
            collection, "Ann: one cat, two cats^", "Émile: Cat!", date=datetime.date(1989, 5, 1)
        ),
        create_text_recording(
            collection, "Ann: no CAT^", "cAt", title="later", date=datetime.date(2001, 1, 1)
        ),
        create_text_recording(czech_collection, "SPEAKER_01: caT", title="undated"),
    ]


def test_each_filter_restricts_the_hits(cat_recordings, czech_collection, member_client):
    cases = [
        ({"collection": czech_collection.slug}, ["caT"]),
        ({"collection": "none"}, []),
        ({"recording": cat_recordings[1].pk}, ["CAT", "cAt"]),
        ({"speaker": "Ann"}, ["cat,", "cats", "CAT"]),
        ({"speaker": "émile"}, ["Cat!"]),
        ({"speaker": "Zoe"}, []),
        ({"since": "2001-01-01"}, ["CAT", "cAt"]),
        ({"until": "1989-05-01"}, ["cat,", "cats", "Cat!"]),
        ({"origin": "manual"}, ["cats", "CAT"]),
        ({"origin": "automatic", "speaker": "Ann"}, ["cat,"]),
        (
            {"since": "", "recording": "", "origin": "", "match": "", "until": "1990-01-01"},
            ["cat,", "cats", "Cat!"],
        ),
    ]
    assert [
        (filters, search_matches(member_client, "cat", **filters)) for filters, _ in cases
    ] == cases


def test_counts_are_occurrences_by_recording_and_speaker(cat_recordings, member_client):
    counts = member_client.get("/api/search/counts/", {"q": "cat"}).json()
    assert [
        (recording_count["title"], recording_count["hits"])
        for recording_count in counts["recordings"]
    ] == [
        ("talk", 3),
        ("later", 2),
        ("undated", 1),
    ]
    assert {
        speaker_count["name"]: speaker_count["hits"] for speaker_count in counts["speakers"]
    } == {
        "Ann": 3,
        "Émile": 1,
        "SPEAKER_01": 1,
        "": 1,
    }
    rows = parse_csv(member_client.get("/api/search/counts.csv", {"q": "cat"}).getvalue())
    assert [(row["title"], row["speaker"], row["hits"]) for row in rows[:2]] == [
        ("talk", "Ann", "2"),
        ("talk", "Émile", "1"),
    ]


def test_hit_has_its_context_and_links_to_its_word(cat_recordings, member_client):
    (hit,) = member_client.get("/api/search/", {"q": '"cat two"'}).json()["hits"]
    cat = find_word(cat_recordings[0], "cat")
    assert (hit["left"], hit["match"], hit["right"]) == ("one", "cat, two", "cats")
    assert (hit["word"], hit["start"], hit["end"], hit["manual"]) == ("cat,", 0.5, 1.5, False)
    assert hit["url"] == f"/r/{cat_recordings[0].pk}/?t=0.5&word={cat.id}&play=1"


def test_private_collection_reveals_no_hit_count_or_name(
    cat_recordings, czech_collection, outsider_client, guest_client
):
    czech_collection.visibility = "listen"
    czech_collection.save()
    czech_collection.recordings.update(status="published")
    private_filters = [
        {"collection": cat_recordings[0].collection.slug},
        {"recording": cat_recordings[0].pk},
        {"speaker": "Ann"},
    ]
    for client in (outsider_client, guest_client):
        assert search_matches(client, "cat") == search_matches(client, "/t #/") == ["caT"]
        assert len(parse_csv(client.get("/api/search/hits.csv", {"q": "cat"}).getvalue())) == 1
        assert [search_matches(client, "cat", **filters) for filters in private_filters] == [
            [],
            [],
            [],
        ]
        page = client.get("/search/", {"q": "cat", "recording": cat_recordings[1].pk}).text
        assert not any(name in page for name in ("Ann", "later", "Tapes"))


def test_markup_is_escaped_in_the_page_and_formulas_in_the_csv(collection, member_client):
    create_text_recording(collection, "@Ann: <b>two</b> =near", title="=1+1")
    page = member_client.get("/search/", {"q": "near"}).text
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    (row,) = parse_csv(member_client.get("/api/search/hits.csv", {"q": "near"}).getvalue())
    assert (row["title"], row["speaker"], row["match"]) == ("'=1+1", "'@Ann", "'=near")


def test_pagination_and_export_exceed_ten_thousand_hits(collection, member_client):
    def build_segment(start):
        return Segment(
            start, start + 1, tuple(Word("ha", start + index / 10, start + 1) for index in range(9))
        )

    *_, last_recording = [
        create_stored_recording(
            collection, [build_segment(index) for index in range(400)], aligner=False
        )
        for _ in range(3)
    ]
    first_page = member_client.get("/api/search/", {"q": "ha"}).json()
    assert (first_page["total"], first_page["exact"], len(first_page["hits"])) == (
        10_000,
        False,
        50,
    )
    assert (
        member_client.get("/api/search/", {"q": "ha", "recording": last_recording.pk}).json()[
            "total"
        ]
        == 3600
    )

    last_page = member_client.get("/api/search/", {"q": "ha", "page": 216}).json()
    assert (last_page["total"], last_page["exact"], last_page["more"]) == (10_800, True, False)
    assert [(hit["recording"], hit["word_id"]) for hit in last_page["hits"]] == [
        (last_recording.pk, index) for index in range(3551, 3601)
    ]
    assert member_client.get("/api/search/", {"q": "ha", "page": 217}).json()["hits"] == []
    assert "10,800 hits" in member_client.get("/search/", {"q": "ha", "page": 216}).text

    rows = parse_csv(member_client.get("/api/search/hits.csv", {"q": "ha"}).getvalue())
    assert len({row["url"] for row in rows}) == len(rows) == 10_800


def test_each_clip_has_a_matching_textgrid(recording, volunteer_client, tmp_path):
    index_stale_recordings()
    response = volunteer_client.get("/api/search/clips.zip", {"q": '"a doll" OR "real room"'})
    ZipFile(io.BytesIO(response.getvalue())).extractall(tmp_path)
    rows = parse_csv((tmp_path / "hits.csv").read_bytes())
    assert [row["match"] for row in rows] == ["real room.", "a doll"]

    name, offset = rows[1]["clip"], float(rows[1]["clip_start"])
    grid = textgrid.openTextgrid(str(tmp_path / f"{name}.TextGrid"), includeEmptyIntervals=False)
    with wave.open(str(tmp_path / f"{name}.wav")) as wav_file:
        duration = wav_file.getnframes() / wav_file.getframerate()
    doll = find_word(recording, "doll")
    (interval,) = [entry for entry in grid.getTier("words").entries if entry.label == "doll"]
    assert grid.maxTimestamp == pytest.approx(duration, abs=0.002)
    assert interval.start + offset == pytest.approx(doll.start, abs=0.002)
    assert [entry.label for entry in grid.getTier("hit").entries] == ["a doll"]
    phones = grid.getTier("phones").crop(interval.start, interval.end, "strict", False)
    assert [entry.label for entry in phones.entries] == [phone.symbol for phone in doll.phones]


def test_command_filters_counts_and_exports(cat_recordings, doslova_cli, tmp_path):
    def search_words(*options):
        return [hit["word"] for hit in json.loads(doslova_cli("search", *options, "--json").stdout)]

    assert search_words("cat", "--collection", "Tapes", "--manual", "--since", "2000-01-01") == [
        "CAT"
    ]
    assert search_words("cat", "--recording", "talk", "--match", "exact", "--limit", 1) == ["cat,"]
    assert search_words("dog") == []
    assert doslova_cli("search", "two").stdout == "talk\t0:01\tAnn\tone cat,\ttwo\tcats\n"
    assert doslova_cli("search", "two", "--counts").stdout.endswith("\ttalk\tAnn\t1\n")
    doslova_cli("search", "cat", "-o", tmp_path / "cats.csv")
    assert len(parse_csv((tmp_path / "cats.csv").read_bytes())) == 6
    assert doslova_cli("search", "(cat").exit_code == 1
    assert doslova_cli("search", "cat", "--recording", "none").exit_code == 2
