import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.transcribe.search.helpers import create_text_recording, search_matches

property_settings = settings(
    max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def test_malformed_query_gets_an_error_message(collection, member_client):
    create_text_recording(collection, "red fox")
    cases = [
        ({"q": '"" ()'}, "Type a word"),
        ({"q": "(red"}, "never closed"),
        ({"q": "red)"}, "never opened"),
        ({"q": "red OR"}, "A word is missing"),
        ({"q": "red AND OR fox"}, "A word is missing"),
        ({"q": "NOT red"}, "NOT needs a word"),
        ({"q": "fox OR -red"}, "NOT needs a word"),
        ({"q": "(" * 9 + "red" + ")" * 9}, "8 deep"),
        ({"q": "red " * 200}, "500 characters"),
        ({"q": '~"a b c d e f g"'}, "6 words"),
        ({"q": "/" + "s t " * 11 + "/"}, "20 phones"),
        ({"q": " ".join(f"/{phone}{' s t' * 9}/" for phone in "pkf")}, "too much at once"),
        ({"q": "red", "since": "yesterday"}, "Write it as 1984-12-25"),
        ({"q": "red", "page": "0"}, "greater than or equal to 1"),
        ({"q": "red\0"}, "Null characters"),
    ]
    for parameters, expected_message in cases:
        api_response, page_response = (
            member_client.get("/api/search/", parameters),
            member_client.get("/search/", parameters),
        )
        assert (api_response.status_code, page_response.status_code) == (400, 200), parameters
        assert expected_message in api_response.json()["detail"]
        assert expected_message in page_response.text


@pytest.mark.usefixtures("search_backend")
def test_arbitrary_query_causes_no_server_error(czech_collection, member_client):
    create_text_recording(czech_collection, "a pes 5 %", "NEAR pes")
    query_tokens = st.sampled_from(
        [*"\"()*-~=/#%'\\:^{_.„ ", " AND ", " OR ", " NOT ", "pes", "a", "5"]
    )

    @property_settings
    @given(
        st.lists(query_tokens | st.text(max_size=3), max_size=8).map("".join),
        st.sampled_from(["inflected", "exact", "sound", "phones"]),
    )
    def check_status(query, match):
        api_response = member_client.get("/api/search/counts/", {"q": query, "match": match})
        assert api_response.status_code in (200, 400)

    check_status()


@pytest.mark.usefixtures("search_backend")
def test_phrase_counts_equal_those_of_a_linear_scan(collection, member_client):
    lines = ["ka lo lo", "lo", "mu ka", "lo lo lo lo ka", "ka", "mu", "ka lo lo mu ka ka", "lo lo"]
    create_text_recording(collection, *lines)
    words = " ".join(lines).split()

    @settings(property_settings, max_examples=25)
    @given(st.integers(0, len(words) - 1), st.integers(1, 7), st.sampled_from(["", "ka", "lo"]))
    def check_matches(start, length, extra_word):
        phrase = [*words[start : start + length], *extra_word.split()]
        expected_count = sum(
            words[index : index + len(phrase)] == phrase for index in range(len(words))
        )
        assert (
            search_matches(member_client, f'"{" ".join(phrase)}"')
            == [" ".join(phrase)] * expected_count
        )

    check_matches()
