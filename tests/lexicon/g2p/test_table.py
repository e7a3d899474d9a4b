import pytest

from lexicon import languages
from lexicon.dictionary import Entry, Lexicon
from lexicon.exceptions import LexiconError
from lexicon.g2p.table import parse_letter_table, read_letter_table

LETTER_TABLE = """\
# A few letters of a fictional orthography.
a   a
á   a
ḥ   ʕ
d   d
d$  t
dž  d͡ʒ
^h  -
h   x | -
x   ks
"""
EXPECTED_TABLE = {"a": [("a",)], "s\u030c": [("ʃ",), ("s",)], "x": [("k", "s")]}


def pronounce_in_ipa(word):
    language = languages.load("x-test", LETTER_TABLE, "bg")
    return [language.format_ipa(phones) for phones in language.pronounce_word(word)]


@pytest.mark.parametrize(
    ("word", "expected"),
    [("dada", "d a d a"), ("dad", "d a t"), ("džáx", "dʒ a k s"), ("hà-d'a", "a d a")],
)
def test_longest_grapheme_and_its_anchors_determine_the_phones(word, expected):
    assert pronounce_in_ipa(word)[0] == expected


def test_each_alternative_of_a_grapheme_generates_a_variant():
    assert pronounce_in_ipa("aha") == ["a x a", "a a"]


def test_phone_missing_from_the_related_voice_gets_a_substitute():
    [variants] = Lexicon(languages.load("x-test", LETTER_TABLE, "bg")).pronounce(["ḥa"])
    assert [(variant.phones, variant.stored_phones) for variant in variants] == [
        (("ʕ", "a"), ("ʕ", "a")),
        (("x", "a"), ("ʕ", "a")),
    ]
    assert pronounce_in_ipa("ḥa") == ["ʕ a"]


def test_entries_and_respellings_store_the_phones_of_the_table():
    language = languages.load("x-test", LETTER_TABLE, "bg")
    lexicon = Lexicon(language, entries=[Entry(1, "q", ("ʕ", "a"))])
    for variants in lexicon.pronounce(["q"])[0], lexicon.pronounce_respelling("q", "ḥa"):
        assert [variant.phones for variant in variants] == [("ʕ", "a"), ("x", "a")]
        assert {variant.stored_phones for variant in variants} == {("ʕ", "a")}
    assert lexicon.get_phone_variants("ḥa", include_substitutes=False) == [("ʕ", "a")]


def test_substitute_that_the_table_lists_is_stored_as_itself():
    [variants] = Lexicon(languages.load("x-test", "a a\nḥ ʕ | - | x", "bg")).pronounce(["ḥa"])
    assert {variant.stored_phones for variant in variants} == {("ʕ", "a"), ("a",), ("x", "a")}


def test_reading_of_a_number_stores_the_phones_of_the_table():
    [variants] = Lexicon(languages.load("fil")).pronounce(["9"])
    stored_phones = {variant.phones: variant.stored_phones for variant in variants}
    assert stored_phones["s", "a", "m"] == ("ʃ", "a", "m")


def test_unknown_letters_and_numbers_have_no_variants():
    lexicon = Lexicon(languages.load("x-test", LETTER_TABLE, "bg"))
    assert lexicon.pronounce(["daq", "25"]) == [[], []]


def test_table_language_uses_the_voice_of_the_related_language():
    assert languages.load("x-test", LETTER_TABLE, "bg").voice == "bg"
    with pytest.raises(LexiconError, match="needs a related language"):
        languages.load("x-test", LETTER_TABLE)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("a\ta\nš\tʃ | s\nx\tk s", "utf-8"),
        ("My alphabet,,\r\nLetters,Sounds\r\na,a,\r\n,,\r\nŠ,ʃ,s\r\nx,k s,\r\n", "utf-8-sig"),
        ('"a";"a"\r\n"s\u030c";"ʃ|s"\r\n"x";"ks"\r\n', "utf-16"),
        ("  a = /a/\n\nš = [ʃ]  # as in ship\nš = s\nx = ks\n", "utf-8"),
    ],
)
def test_table_is_parsed_in_any_encoding_and_with_any_delimiter(tmp_path, text, encoding):
    path = tmp_path / "letters.csv"
    path.write_bytes(text.encode(encoding))
    assert parse_letter_table(read_letter_table(path)) == EXPECTED_TABLE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a a\n\nš SH", "Line 3 of the letter table: “SH” is not an IPA symbol"),
        ("a a\nb", "Line 2 of the letter table: “b” has no sound"),
        ("a^b a", "Line 1 of the letter table: “a\\^b” is not a letter"),
        ("a,a,checked", "Line 1 of the letter table: “checked” is too long for “a”"),
        ("sounds,letters\nʃ,š", "Line 1 of the letter table: put the letters first"),
        ("# nothing", "is empty"),
    ],
)
def test_error_message_includes_the_line_number(text, message):
    with pytest.raises(LexiconError, match=message):
        parse_letter_table(text)


def test_missing_or_oversized_file_is_rejected(tmp_path):
    with pytest.raises(LexiconError, match="No such file"):
        read_letter_table(tmp_path / "none.txt")
    (tmp_path / "huge.txt").write_text("a a\n" * 300_000)
    with pytest.raises(LexiconError, match="up to 1,000,000 characters"):
        read_letter_table(tmp_path / "huge.txt")
