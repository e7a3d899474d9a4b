import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from timedtext.tokenizer import (
    get_separator,
    is_wildcard,
    join_occurrences,
    strip_punctuation,
    to_wordform,
    tokenize,
)

TEXT_PARTS = [
    *"aŽé1 \n-–—.,!?'’\"„“«»()[]<>%§+",
    *"你好。「のカーャ々เกาน้ក្မ်ཀ་किשع\u200f\u200b\u200c\u0301♪",
    *["10", " 000", "[door slams]", "<unk>", "(laughs)", "..", "pro-", "slovo", " ", " "],
]
TEXTS = st.lists(st.sampled_from(TEXT_PARTS), max_size=14).map("".join) | st.text(max_size=20)


@pytest.mark.parametrize(
    "expected",
    [
        ["„Proč", "se", "toto", "nestalo?“"],
        ["don't", "l’homme", "rock-'n'-roll", "bude-li"],
        ["[door slams],", "he", "pro-", "promised"],
        ["– Ano –", "řekl ...", "a", "šel"],
        ["Il", "dit :", "« bonjour ! »", "et", "part"],
        ["roku", "1945.", "3,5", "%", "z", "10 000", "Kč", "&", "§", "12:30", "$5", "50%"],
        ["1945", "100", "3,5", "100"],
        ["wait—", "what"],
        ["हिन्दी", "क्षत्रिय", "है।"],
        ["\u200fשָׁלוֹם,", "עולם!\u200e"],
        ["می\u200cخواهم", "بروم؟"],
        ["我", "用", "iPhone", "说：", "「你", "好。」"],
        ["コーヒー", "を", "飲", "みます。"],
        ["กิน", "ข้าว ", "แล้ว"],
        ["བོད་", "སྐད།"],
        ["♪ la", "la ♪"],
    ],
)
def test_text_splits_into_spoken_units(expected):
    assert tokenize(join_occurrences(expected)) == expected


def test_scripts_without_spaces_are_joined_without_them():
    assert join_occurrences(["你", "好，", "世", "界"]) == "你好，世界"
    assert get_separator("dobrý", "den") == get_separator("שלום", "עולם") == " "


def test_space_between_thai_phrases_is_preserved():
    assert join_occurrences(tokenize("กินข้าว แล้ว")) == "กินข้าว แล้ว"


def test_mark_is_a_token_without_adjacent_spaces():
    assert tokenize("ano[smích]ne") == ["ano", "[smích]", "ne"]


@pytest.mark.parametrize(
    "mark",
    [
        *("(laughs)", "(Door Slams)", "(Ann coughs)", "(12 seconds pause)", "(smích)", "(смех)"),
        *("(..)", "((points at the map))", "<door slams>", "<हँसी>", "(inaudible 00:12)"),
    ],
)
def test_round_and_angle_marks_are_single_wildcard_tokens(mark):
    assert tokenize(f"well {mark}, yes") == ["well", f"{mark},", "yes"]
    assert to_wordform(f"{mark},") == mark.lower()
    assert is_wildcard(f"{mark},") and is_wildcard(mark.lower())


@pytest.mark.parametrize(
    "text", ["(which made us laugh)", "(mostly folk music)", "(probably)", "(1945)", "file(s)"]
)
def test_a_spoken_parenthesis_is_words(text):
    assert tokenize(text) == text.split()
    assert not any(map(is_wildcard, tokenize(text)))


def test_an_ellipsis_or_dash_separates_words_but_not_numbers():
    assert tokenize("so...no yes--and oh…ah 10--20") == [
        *("so...", "no", "yes--", "and", "oh…", "ah", "10--20")
    ]


def test_an_unclosed_bracket_is_punctuation():
    assert tokenize("[door slams") == ["[door", "slams"]


def test_any_whitespace_separates_tokens():
    assert tokenize(" v\u00a0lese\r\n10\u202f000\x00a\t") == ["v", "lese", "10 000", "a"]
    assert tokenize(" \n") == []


@pytest.mark.parametrize(
    ("occurrence", "expected"),
    [
        ("„ALACOQUE?“", "alacoque"),
        ("Don’t", "don't"),
        ("'dogs'", "dogs"),
        ("है।", "है"),
        ("\u200fשלום\u200e,", "שלום"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("roz\u00addě\u00adlit", "rozdělit"),
        ("Bude‑li", "bude-li"),
        ("İstanbul", "istanbul"),
        ("1945.", "1945"),
        ("(−3,5)", "-3,5"),
        ("10 000,", "10000"),
        ("50%.", "50%"),
        ("– Ano –", "ano"),
        ("[Door slams].", "[door slams]"),
        ("Pro-,", "pro-"),
        ("…", ""),
    ],
)
def test_wordform_drops_case_and_punctuation(occurrence, expected):
    assert to_wordform(occurrence) == expected


def test_strip_punctuation_preserves_case():
    assert strip_punctuation("„McDonald’s?“") == "McDonald's"


@pytest.mark.parametrize(
    "occurrence", ["[unclear]", "„[door slams],", "<unk>", "pro-", "pro-,", "?"]
)
def test_marks_and_truncated_words_are_wildcards(occurrence):
    assert is_wildcard(occurrence)


@pytest.mark.parametrize("occurrence", ["pro", "pro -", "pro--", "bude-li", "100,-", "%", "[door"])
def test_words_are_not_wildcards(occurrence):
    assert not is_wildcard(occurrence)


@settings(max_examples=600)
@given(TEXTS)
def test_tokenizing_joined_tokens_is_idempotent(text):
    occurrences = tokenize(text)
    assert tokenize(join_occurrences(occurrences)) == occurrences


@settings(max_examples=300)
@given(TEXTS)
def test_tokenizing_changes_only_whitespace(text):
    def get_visible_characters(text):
        normalized = unicodedata.normalize("NFC", text)
        return [
            char for char in normalized if not char.isspace() and unicodedata.category(char) != "Cc"
        ]

    assert get_visible_characters(join_occurrences(tokenize(text))) == get_visible_characters(text)


@given(TEXTS)
def test_nfc_and_nfd_give_the_same_tokens(text):
    decomposed = unicodedata.normalize("NFD", text)
    assert tokenize(decomposed) == tokenize(text)
    assert to_wordform(decomposed) == to_wordform(unicodedata.normalize("NFC", text))


@settings(max_examples=300)
@given(TEXTS)
def test_punctuation_is_a_token_only_in_text_without_words(text):
    occurrences = tokenize(text)
    assert len(occurrences) == 1 or all(map(to_wordform, occurrences))
