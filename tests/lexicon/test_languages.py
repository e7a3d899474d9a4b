import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicon import languages
from lexicon.dictionary import Lexicon
from lexicon.espeak.library import synthesize_speech
from lexicon.exceptions import LexiconError
from lexicon.vocabulary import is_known, sample_words


@pytest.mark.parametrize(
    ("code", "word", "ipa"),
    [
        ("en", "thought", "θ ɔ t"),
        ("en-GB", "car", "k ɑ"),
        ("de", "schön", "ʃ øː n"),
        ("pt_br", "gato", "ɡ a t ʊ"),
        ("es-MX", "niño", "n i ɲ o"),
        ("hi", "चाय", "tʃ aː j"),
        ("ru", "был", "b ɨ l"),
        ("zh", "好", "χ ɑu"),
        ("fil", "mga", "m a ŋ a"),
        ("tl", "ngayon", "ŋ a j o n"),
        ("hi-Latn", "khaana", "kʰ aː n aː"),
    ],
)
def test_language_loads_by_its_code(code, word, ipa):
    language = languages.load(code)
    assert language.format_ipa(language.pronounce_word(word)[0]) == ipa


@pytest.mark.parametrize("code", ["xx", "ru-Latn", "", "../en", "en+f3"])
def test_unknown_language_is_rejected(code):
    with pytest.raises(LexiconError, match="There is no language"):
        languages.load(code)


@pytest.mark.parametrize(("code", "word"), [("en", "жук"), ("ja", "飲"), ("hi", "שלום")])
def test_word_in_an_unsupported_script_has_no_pronunciation(code, word):
    assert languages.load(code).pronounce_word(word) == []


def test_next_word_triggers_liaison_and_weak_forms(english):
    les, _ = Lexicon(languages.load("fr")).pronounce(["les", "amis"])
    article, _ = Lexicon(english).pronounce(["a", "dog"])
    assert [variant.phones for variant in les] == [("l", "e", "z"), ("l", "e")]
    assert [variant.phones for variant in article] == [("ə",), ("eɪ",)]


def test_english_respelling_is_parsed_as_words(english):
    assert english.read_respelling("Chum lee")[0] == ("tʃ", "ʌ", "m", "l", "i")
    with pytest.raises(LexiconError, match="cannot read “2nd”"):
        english.read_respelling("2nd")


@pytest.mark.parametrize("code", ["en", "hi", "ru", "zh", "fil"])
@given(data=st.data())
def test_displayed_ipa_round_trips(code, data):
    language = languages.load(code)
    phones = tuple(data.draw(st.lists(st.sampled_from(language.inventory), min_size=1)))
    assert language.read_respelling(language.format_respelling(phones))[0] == phones


def test_foreign_phones_map_to_the_nearest(czech):
    phones = czech.map_to_inventory(["w", "ˈɔː", "θ", "ɹ", "tʃʰ", "əl", "5"])
    assert phones == ("v", "oː", "t", "r", "t͡ʃ", "ɛ", "l")


def test_ordinary_words_are_known_and_names_are_not(czech):
    assert is_known("stolem", czech)
    assert not is_known("alakok", czech)
    assert not is_known("kaixo", languages.load("eu"))


def test_sample_words_depend_on_the_seed_alone():
    basque = languages.load("eu")
    assert sample_words(basque, 20, 1) == sample_words(basque, 20, 1) != sample_words(basque, 20, 2)


@pytest.mark.verify
@pytest.mark.parametrize("code", languages.available())
def test_pronunciations_match_synthesized_phones_in_every_language(code):
    language = languages.load(code)
    voice_language = languages.load({"en": "en-GB"}.get(language.voice, language.voice))
    words = sample_words(language, 40)
    assert 15 <= len(language.inventory) <= 58
    assert (
        language.read_respelling(language.format_respelling(language.inventory))[0]
        == language.inventory
    )
    assert Lexicon(language).pronounce(["25"])[0] or code in ("chr", "cv", "sjn")
    match_count = 0
    for word in words:
        synthesized_phones = voice_language.map_to_inventory(
            symbol for symbol, _, _ in synthesize_speech(word, language.voice).phones
        )
        match_count += synthesized_phones in voice_language.pronounce_word(word)
    assert match_count >= 0.8 * len(words) > 0
