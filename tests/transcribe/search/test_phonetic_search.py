from dataclasses import replace

import pytest

from tests.transcribe.search.helpers import assert_matches, create_text_recording, search_matches
from timedtext.records import Phone
from transcribe.corpus.models import Change
from transcribe.corpus.services.change_log import open_change_writer

pytestmark = pytest.mark.usefixtures("search_backend")


def test_name_matches_its_respelling_and_recognition_errors(czech_collection, member_client):
    create_text_recording(
        czech_collection,
        *("Marii alakok", "svatá Alagók", "ale kok tam", "to a la kok", "Alakokové"),
        "ale kolik je hodin, lakomče",
    )
    expected_matches = ["alakok", "Alagók", "ale kok", "a la kok", "Alakokové"]
    assert search_matches(member_client, "Alacoque", match="sound") == expected_matches
    assert_matches(
        member_client,
        {'~"Marie Alacoque"': ["Marii alakok"], "~Alacoque svatá": ["svatá", "Alagók"]},
    )
    assert search_matches(member_client, "Alacoque") == []


def test_aligned_phones_apply_to_both_the_query_and_the_transcript(czech_collection, member_client):
    recording = create_text_recording(czech_collection, "Cholmondeley", "čamly", "cholmondely")
    with open_change_writer(recording.pk) as writer:
        segment = recording.segments.earliest("place")
        phones = tuple(Phone(symbol, 0, 0) for symbol in ("t͡ʃ", "a", "m", "l", "ɪ"))
        writer.update_segment(segment, [replace(segment.words[0], phones=phones)])
        writer.commit(Change.Kind.ALIGNMENT)
    assert search_matches(member_client, "~čamly") == ["Cholmondeley", "čamly"]
    assert search_matches(member_client, "~Cholmondeley") == [
        "Cholmondeley",
        "čamly",
        "cholmondely",
    ]


def test_short_word_matches_only_differences_in_voicing_or_length(czech_collection, member_client):
    create_text_recording(czech_collection, "pes. bez. les. pas. péz.")
    assert search_matches(member_client, "~pes") == ["pes.", "bez.", "péz."]


def test_phone_sequence_matches_within_and_across_words(
    collection, czech_collection, member_client
):
    create_text_recording(collection, "thin")
    create_text_recording(czech_collection, "strom", "ostrov a most", "roste s trávou, tři")
    assert_matches(
        member_client,
        {
            "/s t r/": ["strom", "ostrov", "most roste", "s trávou,"],
            "/# s t r/": ["strom", "s trávou,"],
            "/s t # r/": ["most roste"],
            "/s t #/": ["most"],
            "/# a #/": ["a"],
            "/r o f a m o/": ["ostrov a most"],
            "/t rsh i/": ["tři"],
            "/t r̝̊ ɪ/": ["tři"],
            "/θ/": ["thin"],
            "/o s t/ NOT trávou": ["ostrov", "most"],
        },
    )
    assert search_matches(member_client, "r o m", match="phones") == ["strom"]


def test_error_names_an_unknown_phone(czech_collection, member_client):
    create_text_recording(czech_collection, "strom")
    response = member_client.get("/api/search/", {"q": "/s t Q7/"})
    assert (response.status_code, response.json()["detail"]) == (
        400,
        "“Q7” is not a phone of this language.",
    )


def test_czech_letters_denote_their_own_phones(czech_collection, member_client):
    create_text_recording(czech_collection, "špatně spal", "čaj ťal", "dal dál")
    expected_hits = {
        "/š p/": ["špatně"],
        "/s\u030c p/": ["špatně"],
        "/s p/": ["spal"],
        "/č a/": ["čaj"],
        "/d á/": ["dál"],
        "/ɲ ɛ # s/": ["špatně spal"],
        "/ň ɛ/": ["špatně"],
    }
    assert_matches(member_client, expected_hits)


@pytest.mark.parametrize("symbol", ["š", "ś", "á"])
def test_accented_letter_is_not_read_as_its_base_letter(collection, member_client, symbol):
    create_text_recording(collection, "spot")
    response = member_client.get("/api/search/", {"q": f"/{symbol} p/"})
    assert response.json()["detail"] == f"“{symbol}” is not a phone of this language."
