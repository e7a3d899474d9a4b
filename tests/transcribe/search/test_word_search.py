import pytest

from tests.factories import create_test_collection
from tests.transcribe.search.helpers import assert_matches, create_text_recording, search_matches

pytestmark = pytest.mark.usefixtures("search_backend")


def test_inflected_forms_match_with_or_without_diacritics(czech_collection, member_client):
    create_text_recording(
        czech_collection,
        "Ta žena viděla psa, a pes viděl ženu.",
        "Lidé věří Weinfurterovi, protože Weinfurter byl člověk.",
        "Ten byt je Makoňův.",
    )
    woman_forms, person_forms = ["žena", "ženu."], ["Lidé", "člověk."]
    assert_matches(
        member_client,
        {
            "žena": woman_forms,
            "ZENAMI": woman_forms,
            "z\u030cenou": woman_forms,
            "psi": ["psa,", "pes"],
            "clovek": person_forms,
            "Weinfurtera": ["Weinfurterovi,", "Weinfurter"],
            "makon": ["Makoňův."],
            "být": ["byl", "je"],
            "byt": ["byl", "byt", "je"],
            '"zeny videly"': ["žena viděla"],
            "kočka": [],
        },
    )


def test_exact_mode_respects_diacritics_and_endings_but_not_case(czech_collection, member_client):
    create_text_recording(
        czech_collection, "Být či nebýt, byt či byty.", "žena viděla, ženy viděly"
    )
    expected = {"být": ["Být"], "byt": ["byt"], '"ženy viděly"': ["ženy viděly"], "zena": []}
    assert_matches(member_client, expected, match="exact")
    assert_matches(member_client, {"=byty": ["byty."], '="žena viděla"': ["žena viděla,"]})


def test_each_collection_is_analyzed_in_its_own_language(
    collection, czech_collection, member_client
):
    create_text_recording(czech_collection, "je to let")
    create_text_recording(collection, "We went by bus, and it goes to Je.")
    create_text_recording(czech_collection, "to jsem já")
    assert_matches(member_client, {"go": ["went", "goes"], "je": ["je", "Je.", "jsem"]})


def test_wildcard_matches_any_suffix_in_words_and_phrases(czech_collection, member_client):
    create_text_recording(czech_collection, "Příliš přísný prst, příliš pozdě.")
    assert_matches(
        member_client,
        {
            "pri*": ["Příliš", "přísný", "příliš"],
            "pří*": ["Příliš", "přísný", "příliš"],
            "prst*": ["prst,"],
            '"prilis po*"': ["příliš pozdě."],
            '"pr* prst"': ["přísný prst,"],
        },
    )


def test_numbers_match_by_written_or_spoken_form(czech_collection, member_client):
    create_text_recording(czech_collection, "V roce 1945 jsme měli dvacet koz a 25 ovcí.")
    assert_matches(
        member_client,
        {
            "1945": ["1945"],
            '"devatenáct set čtyřicet pět"': ["1945"],
            '"roce devatenáct set čtyřicet pět jsme"': ["roce 1945 jsme"],
            '"roce 1945 jsme"': ["roce 1945 jsme"],
            "ctyricet": ["1945"],
            '"20 koz"': ["dvacet koz"],
            "5": [],
            "=dvacet": ["dvacet"],
        },
    )


def test_compound_parts_and_non_latin_scripts_match(collection, member_client):
    create_text_recording(
        collection, "It's half-past two, two past.", "मुझे कल बैंक जाना है", "我们明天去银行。"
    )
    assert_matches(
        member_client,
        {
            "past": ["half-past", "past."],
            "half-past": ["half-past"],
            '"past two"': ["half-past two,"],
            '"half two"': [],
            "it’s": ["It's"],
            "कल": ["कल"],
            "काल": [],
            "明天去银行": ["明天去银行。"],
            "银去": [],
        },
    )


def test_language_without_lemmas_matches_without_diacritics(member_client):
    create_text_recording(
        create_test_collection("Māori", "mi", visibility="listen"),
        "He tāngata, he tangata",
        status="published",
    )
    assert search_matches(member_client, "tangata") == ["tāngata,", "tangata"]


def test_phrase_continues_into_the_next_segment_of_its_speaker(collection, member_client):
    create_text_recording(
        collection,
        *("Ann: We crossed the old", "Bob: Yes.", "Ann: stone", "Ann: bridge at noon, then"),
        *(60, "Ann: slept until", "Ann: ", "Ann: dawn"),
    )
    assert_matches(
        member_client,
        {
            '"old stone bridge"': ["old stone bridge"],
            '"we crossed the old stone bridge at noon"': [
                "We crossed the old stone bridge at noon,"
            ],
            '"we crossed the old stone bridge at night"': [],
            '"old yes"': [],
            '"then slept"': [],
            '"until dawn"': [],
        },
    )


def test_boolean_operators_apply_within_a_segment(collection, member_client):
    create_text_recording(
        collection, "red fox", "red hen", "grey fox and one big fat grey hen", "blue jay"
    )
    assert_matches(
        member_client,
        {
            "red fox": ["red", "fox"],
            "red AND fox": ["red", "fox"],
            "jay OR red": ["red", "red", "jay"],
            "fox OR foxes": ["fox", "fox"],
            "fox NOT hen": ["fox"],
            "-red hen": ["hen"],
            "red fox OR blue": ["red", "fox", "blue"],
            "red (hen OR jay)": ["red", "hen"],
            "hen AND NOT (grey OR blue)": ["hen"],
            "fox and": ["fox", "and"],
            'fox NOT "one big fat grey hen"': ["fox"],
            'fox NOT "one big fat grey jay"': ["fox", "fox"],
            'hen NOT (fox NOT "one big fat grey hen")': ["hen", "hen"],
        },
    )
