import json
import random
import re
import unicodedata

import pytest

from tests.letter_tables import create_tonal_collection
from tests.transcribe.search.helpers import assert_matches, create_text_recording, search_matches
from transcribe.accounts.models import Role
from transcribe.search.query.automaton import Automaton
from transcribe.search.query.regex_parser import parse_regex

TONAL_LINES = ("Ann: Kulísá mulisa kulìsà", "Bob: nə́ nə̀ nə na ná", "Ann: sama ísá nyumba-ka")
# Maps each letter of the random terms to one code point, for `re`.
LETTERS = {"a": "a", "k": "k", "á": "b", "ə": "c", "ə́": "d", "ə̀": "e"}


@pytest.fixture
def tonal_collection(member_client):
    collection = create_tonal_collection()
    collection.memberships.create(user=member_client.user, role=Role.LISTENER)
    return collection


def test_stars_and_regular_expressions(search_backend, tonal_collection, member_client):
    create_text_recording(tonal_collection, *TONAL_LINES)
    create_text_recording(create_tonal_collection(), "sísá")
    assert_matches(
        member_client,
        {
            "*ísá": ["Kulísá", "ísá"],
            unicodedata.normalize("NFD", "*ÍSÁ"): ["Kulísá", "ísá"],
            "*isa": ["Kulísá", "mulisa", "kulìsà", "ísá"],
            "=*isa": ["mulisa"],
            "k*sa": ["Kulísá", "kulìsà"],
            "*um*": ["nyumba-ka"],
            '"sama *sá"': ["sama ísá"],
            "*ísá NOT sama": ["Kulísá"],
            "sama NOT *ísá": [],
            "*xyz": [],
            "re:/n./": ["nə́", "nə̀", "nə", "na", "ná"],
            "re:/n[^ə́a]/": ["nə̀", "nə", "ná"],
            "re:/nə/": ["nə"],
            "(re:/^(ku|mu)l[iì].+$/ OR re:/[r-t](a|m){3}/)": ["mulisa", "kulìsà", "sama"],
            "re:/.*[^ə́a-t].{6}/": [],
            "re:/.*k.{5}/": ["Kulísá", "kulìsà"],
            "re:/.{0,60}sá/": ["Kulísá", "ísá"],
            "re:/(ka)*/": ["nyumba-ka"],
        },
    )
    assert search_matches(member_client, "n[aá]", match="regex") == ["na", "ná"]
    assert search_matches(member_client, "*a", speaker="Bob") == ["na", "ná"]
    second_page = member_client.get("/api/search/", {"q": "*isa", "page_size": 3, "page": 2})
    assert [hit["match"] for hit in second_page.json()["hits"]] == ["ísá"]


def test_phone_classes(search_backend, collection, member_client):
    create_text_recording(collection, "the band sang", "a lamp and pit")
    assert_matches(
        member_client,
        {
            "/<vowel> <nasal> <voiced stop> #/": ["band", "and"],
            "/<nasal> <voiceless stop>/": ["lamp"],
            "/# [b p] <vowel>/": ["band", "pit"],
            "/<stop> # <fricative> <any>/": ["band sang"],
            "/[M N] P/": ["lamp"],
            "/<affricate>/": [],
        },
        collection=collection.slug,
    )


def test_patterns_match_in_a_long_segment(search_backend, collection, member_client):
    create_text_recording(collection, "so " * 2100 + "jumping")
    assert_matches(member_client, {"*ing": ["jumping"], "/<nasal> p/": ["jumping"]})


def generate_regex(rng, depth=0):
    def generate_item():
        letters = "".join(rng.sample(list(LETTERS), 2))
        choices = [".", f"[{letters}]", f"[^{letters}]", rng.choice(list(LETTERS))]
        if depth == 0:
            choices.append(f"({generate_regex(rng, 1)}|{generate_regex(rng, 1)})")
        return rng.choice(choices) + rng.choice(["", "", "?", "*", "+", "{2}", "{0,2}", "{2,}"])

    return "".join(generate_item() for _ in range(rng.randint(1, 3 - depth)))


def encode_letters(text):
    return re.sub("ə[\u0300\u0301]?|á", lambda match: LETTERS[match[0]], text)


def test_random_expressions_agree_with_python(search_backend, tonal_collection, member_client):
    rng = random.Random(7)
    terms = ["".join(rng.choices(list(LETTERS), k=rng.randint(1, 4))) for _ in range(60)]
    create_text_recording(tonal_collection, *terms)
    for text in (generate_regex(rng) for _ in range(30)):
        expected = [term for term in terms if re.fullmatch(*map(encode_letters, (text, term)))]
        assert search_matches(member_client, f"re:/{text}/") == expected, text


@pytest.mark.parametrize("text", ["(a|aa)+b", "((a*)*)*b", ".*" * 30 + "b", "a?" * 45 + "b"])
def test_ambiguous_expression_does_not_backtrack(text):
    automaton = Automaton(parse_regex(text))
    assert not automaton.matches("a" * 60)
    assert automaton.matches("a" * 40 + "b")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("re:/(a/", "ends too early"),
        (r"re:/(a)\1/", "cannot have “\\”"),
        ("re:/a{3,2}/", "cannot have “{3,2}”"),
        ("re:/a b/", "cannot have “ ”"),
        ("re:/[z-a]/", "cannot have “z-a”"),
        ("re:/ab", "between two slashes"),
        ("re:/.*a.{20}/", "too complex"),
        ("re:/((a{60}){60}){60}/", "too complex"),
        (f"re:/{'a' * 101}/", "100 characters"),
        ("*a *b *c *d *e", "4 patterns"),
        ("/<click>/", "is not a class of phones"),
        ("/<vowel stop>/", "is not a phone"),
        ("/<any> <any> <any> <any>/", "200000 combinations"),
    ],
)
def test_invalid_pattern_is_rejected(collection, member_client, query, message):
    create_text_recording(collection, "a")
    response = member_client.get("/api/search/", {"q": query})
    assert (response.status_code, message in response.json()["detail"]) == (400, True)


def test_page_and_command_take_patterns(tonal_collection, member_client, doslova_cli):
    create_text_recording(tonal_collection, *TONAL_LINES)
    page = member_client.get("/search/", {"q": "*ísá"})
    assert [hit.concordance_line.match for hit in page.context["hits"]] == ["Kulísá", "ísá"]
    result = doslova_cli("search", "--match", "regex", "--json", "mul.*")
    assert [hit["match"] for hit in json.loads(result.stdout)] == ["mulisa"]


def test_expressions_near_the_limits(search_backend, tonal_collection, member_client):
    create_text_recording(tonal_collection, "kulimisá kulimis")
    expected_by_text = {
        ".*k.{6}": ["kulimis"],
        "[^a-z]?" * 13 + "k.*á": ["kulimisá"],
        ".?" * 48 + "á": ["kulimisá"],
        "(.*[^ə́a-t]){2}": ["kulimisá"],
        "(.|..){4,30}s": ["kulimis"],
    }
    assert_matches(member_client, {f"re:/{text}/": hits for text, hits in expected_by_text.items()})
