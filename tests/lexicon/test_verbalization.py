import pytest

from lexicon import languages
from lexicon.dictionary import Lexicon


def get_spoken_forms(code, occurrence):
    [variants] = Lexicon(languages.load(code)).pronounce([occurrence])
    return [variant.spoken for variant in variants]


@pytest.mark.parametrize(
    ("code", "occurrence", "expected"),
    [
        ("cs", "1945", "devatenáct set čtyřicet pět, tisíc devět set čtyřicet pět"),
        ("cs", "1945.", "devatenáct set čtyřicet pět, tisíc devět set čtyřicátém pátém"),
        ("cs", "2", "dva, dvě, dvou, dvěma, druhý"),
        ("cs", "3.", "třetího, třetí, třetím, tři"),
        ("cs", "21", "dvacet jedna, jednadvacet, dvaceti jednoho"),
        ("cs", "200", "dvě stě, dvou set, dvou stech, dvěma sty"),
        ("cs", "2024", "dva tisíce dvacet čtyři"),
        ("cs", "10 000", "deset tisíc, deseti tisících"),
        ("cs", "3 500 000", "tři miliony pět set tisíc"),
        ("cs", "3,5", "tři celá pět, tři celé pět"),
        ("cs", "007", "nula nula sedm, sedm"),
        ("cs", "-5", "minus pět"),
        ("cs", "10–15", "deset až patnáct"),
        ("cs", "12:30", "dvanáct třicet"),
        ("cs", "1.5.2020", "prvního pátý dva tisíce dvacet"),
        ("cs", "20ti", "dvaceti"),
        ("cs", "5letý", "pěti letý"),
        ("cs", "3x", "tři krát"),
        ("cs", "50%", "padesát procent, padesáti procentech"),
        ("cs", "%", "procent, procenta"),
        ("cs", "§", "paragraf, paragrafu"),
        ("cs", "5km", "pět kilometrů"),
        ("cs", "Kč", "korun, koruny"),
        ("cs", "např.", "například"),
        ("cs", "tzv.", "takzvaný, takzvaná, té zet vé"),
        ("cs", "USA", "ú es á"),
        ("cs", "ČT", "čé té"),
        ("cs", "IV.", "čtvrtý, čtvrtého"),
        ("en", "1905", "nineteen oh five, one thousand nine hundred and five"),
        ("en", "105", "one hundred five, a hundred and five, one oh five, one zero five"),
        ("en", "21st", "twenty first"),
        ("en", "1990s", "nineteen nineties"),
        ("en", "1,000", "one thousand, a thousand"),
        ("en", "3.5%", "three point five percent"),
        ("en", "$5", "five dollars"),
        ("en", "&", "and"),
        ("en", "St.", "saint, street"),
        ("en", "e.g.", "for example"),
        ("en", "US", "u s"),
        ("de", "3.", "dritte, dritten, drei"),
        ("fr", "2e", "deuxième"),
        ("fr", "3,5", "trois virgule cinq"),
        ("hi", "२५", "पच्चीस"),
        ("fil", "25", "twenty five, veinticinco"),
    ],
)
def test_token_has_the_expected_readings(code, occurrence, expected):
    assert set(expected.split(", ")) <= set(get_spoken_forms(code, occurrence))


@pytest.mark.parametrize(
    ("code", "occurrence"),
    [
        ("cs", "vlk"),
        ("cs", "v"),
        ("cs", "hm"),
        ("cs", "tel"),
        ("en", "hmm"),
        ("en", "I"),
        ("en", "no"),
    ],
)
def test_ordinary_word_has_no_spoken_form(code, occurrence):
    assert set(get_spoken_forms(code, occurrence)) == {""}


def test_initialisms_are_not_detected_in_upper_case_text(english):
    word_variants = Lexicon(english).pronounce(["TELL", "US", "NOW"])
    assert {variant.spoken for variants in word_variants for variant in variants} == {""}
    assert "u s" in {variant.spoken for variant in Lexicon(english).pronounce(["US", "1", "2"])[0]}


def test_reading_has_the_variants_of_its_words(czech):
    [variants] = Lexicon(czech).pronounce(["17"])
    respellings = {
        czech.format_respelling(variant.phones)
        for variant in variants
        if variant.spoken == "sedmnáct"
    }
    assert respellings == {"sedmnáct", "sedumnáct", "sedmnást", "sedumnást"}


def test_espeak_pronounces_digits_with_no_spoken_form_without_number_rules():
    basque = languages.load("eu")
    [variants] = Lexicon(basque).pronounce(["5"])
    assert (variants[0].phones, variants[0].spoken) == (("b", "o", "s", "t"), "")


def test_espeak_pronounces_digits_if_their_words_are_in_an_unsupported_script():
    [variants] = Lexicon(languages.load("ja")).pronounce(["3"])
    assert variants[0].phones[:2] == ("s", "a")


def test_very_long_number_is_read_digit_by_digit():
    assert get_spoken_forms("cs", "1" * 30) == [" ".join(["jedna"] * 30)]
