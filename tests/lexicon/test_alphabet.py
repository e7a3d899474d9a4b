import unicodedata

import pytest

from lexicon import alphabet, languages
from lexicon.exceptions import LexiconError
from lexicon.letter_replacement import LetterReplacer
from lexicon.phone_classes import find_class_members

TABLE = "a a\ná a\no o\nω ɔ\nε ɛ\nɛ ɛ\nεε ɛː\nɛɛ ɛː\nn n\nŋ n\nny ɲ\nɲ ɲ\ny j\n^h -\nh x\n\u0300 -"
LANGUAGE = languages.load("x-tone", TABLE, "bg")


def test_special_characters_keep_the_order_of_the_table():
    assert alphabet.get_special_characters(LANGUAGE) == ["á", "ω", "ε", "ɛ", "ŋ", "ɲ", "\u0300"]
    assert alphabet.get_special_characters(languages.load("cs")) == []


def test_letters_with_one_phone_or_one_substitute_are_confusable():
    language = languages.load("x-tone", "a a\ná a\nx x\nḥ ʕ\nm m\n^m a\nh - | m", "bg")
    assert alphabet.find_confusable_graphemes(language) == [["a", "á"], ["x", "ḥ"]]
    assert alphabet.find_silent_graphemes(LANGUAGE) == ["h", "\u0300"]


@pytest.mark.parametrize(("code", "expected"), [("vi", True), ("zh", True), ("cs", False)])
def test_tone_warning_is_for_tonal_voices(code, expected):
    assert alphabet.needs_tone_warning(languages.load(code)) is expected


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("old", "new", "word", "expected"),
    [
        ("ε", "ɛ", "nέnὲ", "nɛ́nɛ̀"),
        ("ε", "ɛ", "Εnεε", "Ɛnɛɛ"),
        ("n", "ŋ", "nyana", "nyaŋa"),
        ("ny", "ɲ", "Nyanya", "Ɲaɲa"),
        ("ɲ", "ny", "Ɲa", "Nya"),
        ("ɲ", "NY", "ƝA", "NYA"),
        ("◌\u0301", "\u0300", "nánɛ́", "nànɛ̀"),
        ("á", "à", "Ána", "Àna"),
        ("a", "o", "ná", "ná"),
        ("ə", "ɛ", "nə́", "nɛ́"),
    ],
)
def test_replacement_respects_case_marks_and_digraphs(form, old, new, word, expected):
    replacer = LetterReplacer(LANGUAGE, unicodedata.normalize(form, old), new)
    actual = replacer.replace_letters(unicodedata.normalize(form, word))
    assert actual == unicodedata.normalize("NFC", expected)


def test_accented_letter_with_its_own_phone_is_not_replaced():
    assert LetterReplacer(languages.load("cs"), "c", "ts").replace_letters("čepice") == "čepitse"


@pytest.mark.parametrize(("new", "message"), [("q", "table has no “q”"), ("a n", "Type a letter")])
def test_invalid_replacement_is_rejected(new, message):
    with pytest.raises(LexiconError, match=message):
        LetterReplacer(LANGUAGE, "a", new)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("voiced stop", "b d ɡ"),
        ("affricate", "tʃ dʒ"),
        ("nasal", "m n ŋ"),
        ("voiceless labial", "p f"),
    ],
)
def test_phone_classes_intersect(names, expected):
    inventory = languages.load("en").inventory
    assert find_class_members(names.split(), inventory) == set(expected.split())
