import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.alignment.align import DEFAULT_CONVENTIONS
from scoring.exceptions import ScoringError
from scoring.normalization.normalizer import Normalizer
from scoring.normalization.romanization import romanize
from scoring.profiles import list_builtin_profiles, load_builtin_profile, parse_profile
from tests.scoring.command import run_score


def normalize_text(text, name="strict"):
    return " ".join(Normalizer(load_builtin_profile(name), DEFAULT_CONVENTIONS)(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("„Ano,“ řekl – a šel…", "ano řekl a šel"),
        ("मुझे कल बैंक जाना है।", "मुझे कल बैंक जाना है"),
        ("مَرْحَبًا، كيف؟", "مَرْحَبًا كيف"),
        ("Don’t pay 3.50, well-known", "don't pay 3.50 well known"),
        ("uh 5 % [door slams]", "uh 5 % [door slams]"),
        (unicodedata.normalize("NFD", "Příliš"), "příliš"),
    ],
)
def test_strict_drops_case_and_punctuation_and_nothing_else(text, expected):
    assert normalize_text(text) == expected


@pytest.mark.parametrize(
    ("profile", "reference", "hypothesis"),
    [
        ("en", "Uh, Mr. Gray is all right [laughter]", "mister grey is alright"),
        ("cs", "Ehm, např. filosofie, na shledanou", "například filozofie nashledanou"),
        ("hi", "OTP ज़रूर भेजिए, हूँ", "ओटीपी जरूर भेजिए हूं"),
        ("fil", "ang kaniyang kwento", "ang kanyang kuwento"),
        ("fil-ng", "kumain nang kaniyang isda", "kumain ng kanyang isda"),
    ],
)
def test_only_the_aware_condition_merges_variants(score_texts, profile, reference, hypothesis):
    for texts in (reference, hypothesis), (hypothesis, reference):
        strict, aware = score_texts(*texts, "--profile", profile)
        assert strict["wer"] > 0 == aware["wer"] == aware["cer"]
        assert aware["profile"].startswith(f"{profile} v1 ")


@pytest.mark.parametrize(
    ("profile", "first_word", "second_word"),
    [("fil", "ng", "nang"), ("hi", "दिन", "दीन"), ("hi", "कम", "काम"), ("cs", "byt", "být")],
)
def test_distinct_words_are_not_merged(profile, first_word, second_word):
    assert normalize_text(first_word, profile) != normalize_text(second_word, profile)


@given(st.text(max_size=30), st.sampled_from(list_builtin_profiles()))
def test_no_text_gives_an_empty_word(text, name):
    tokens = Normalizer(load_builtin_profile(name), DEFAULT_CONVENTIONS)(text)
    assert all(token.strip() for token in tokens)


def test_numerals_are_expanded_only_on_request_and_reported_separately(score_texts):
    texts = "in nineteen forty-five\nno digits", "in 1945\nno digits"
    _, aware = score_texts(*texts, "--language", "en")
    assert aware["digits"]["with_digits"]["wer"] == 0.75
    assert aware["digits"]["without_digits"]["wer"] == 0
    strict, aware = score_texts(*texts, "--language", "en", "--expand-numerals")
    assert (strict["wer"], aware["wer"]) == (0.5, 0)
    assert "numerals=expand" in aware["profile"]


def test_stored_spoken_form_is_an_alternative_to_the_digits():
    normalize = Normalizer(load_builtin_profile("general"), DEFAULT_CONVENTIONS)
    tokens = normalize("21 or 1, I think", [("1,", "one")])
    assert " ".join(map(str.strip, tokens)) == "21 or { one / 1 } i think"
    normalize_strictly = Normalizer(load_builtin_profile("strict"), DEFAULT_CONVENTIONS)
    assert normalize_strictly("1", [("1", "one")]) == ["1"]


def test_transliteration_is_an_option(score_texts):
    texts = "कल सुबह कमरा Москва být", "kal subah kamra Moskva byt"
    assert score_texts(*texts)[1]["wer"] == 1
    assert score_texts(*texts, "--transliterate")[1]["wer"] == 0.2
    assert romanize("ओटीपी") == "otipi"


def test_turkish_case_folding_uses_dotless_i(score_texts):
    assert score_texts("Işık İçin", "ışık için", "--language", "tr")[0]["wer"] == 0


def test_custom_profile_extends_a_builtin_profile(score_texts, write_file):
    text = """name = "farm"
    version = 3
    extends = "en"
    fillers = ["you know"]
    equivalents = [["hay stack", "haystack"], ["rick", "haystack"]]"""
    _, aware = score_texts(
        "um you know the rick OK", "the hay stack okay", "--profile", write_file("p", text)
    )
    assert (aware["wer"], aware["words"]) == (0, 3)
    assert aware["profile"].startswith("farm v3 ")


def test_label_changes_with_the_rules():
    first, second = (parse_profile(f'fillers = ["{word}"]', "mine") for word in ("uh", "um"))
    assert first.label != second.label


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("filers = []", "no setting “filers”"),
        ('case = "upper"', "one of fold"),
        ('equivalents = ["a", "b"]', "like this"),
        ("fillers = [1]", "like this"),
        ('extends = "../x"', "no profile"),
        ('letters = {"ab" = "c"}', "single letters"),
        ("fillers = [", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=range(8),
)
def test_invalid_profile_raises_with_the_cause(text, message):
    with pytest.raises(ScoringError, match=message):
        parse_profile(text, "mine")


def test_unknown_profile_is_a_usage_error(write_file):
    result = run_score(write_file("a.txt", "a"), write_file("b.txt", "a"), "--profile", "klingon")
    assert (result.exit_code, "Use one of cs, en" in result.stderr) == (2, True)


def test_glm_rewrites_both_sides_of_any_format(score_texts, write_file):
    rules = write_file(
        "a.glm", ";;\nAIR LINES => AIRLINES\n[HE'S] => [{HE IS / HE HAS}] / [ ] __ [ ]\n"
    )
    rows = score_texts(
        "he has airlines air lines she's", "he's air lines airlines she's", "--glm", rules
    )
    assert [(row["words"], row["wer"]) for row in rows] == [(5, 0), (5, 0)]
    with pytest.raises(ScoringError, match="Line 2 is no rule"):
        score_texts("a", "a", "--glm", write_file("b.glm", ";;\nA -> B"))
