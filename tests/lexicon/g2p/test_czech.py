import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.pronunciation import compute_agreement, load_held_out_reference
from lexicon import languages
from lexicon.dictionary import Lexicon
from lexicon.exceptions import LexiconError

CZECH = languages.load("cs")


def pronounce_in_pacal(word):
    return [CZECH.notation(phones) for phones in CZECH.pronounce_word(word)]


def pronounce_in_context(text):
    return [
        [CZECH.notation(variant.phones) for variant in variants]
        for variants in Lexicon(CZECH).pronounce(text.split())
    ]


def parse_table(text):
    return [tuple(cell.strip() for cell in row.split("=")) for row in text.strip().split("\n")]


def test_every_pacal_phone_has_its_ipa():
    names = (
        "a aa e ee i ii o oo u uu aw ew ow p b t d tj dj k g f v s z sh zh c dz ch dzh x h"
        " m mg n ng nj l r j rsh rzh"
    )
    ipa = (
        "a aː ɛ ɛː ɪ iː o oː ʊ uː aʊ̯ eʊ̯ oʊ̯ p b t d c ɟ k ɡ f v s z ʃ ʒ t͡s d͡z t͡ʃ d͡ʒ x ɦ"
        " m ɱ n ŋ ɲ l r j r̝̊ r̝"
    )
    assert CZECH.format_ipa(CZECH.parse_phones(names)) == CZECH.format_ipa(CZECH.inventory) == ipa
    assert CZECH.notation(CZECH.parse_phones(ipa)) == names


@pytest.mark.parametrize(
    ("word", "phones"),
    parse_table("""
    použít = p o u zh ii t
    nauka = n a u k a
    neurčitý = n e u r ch i t ii
    odžít = o d zh ii t
    podzemí = p o d z e m ii
    muzeum = m u z e u m
    pouze = p ow z e
    neuron = n ew r o n
    chata = x a t a
    džem = dzh e m
    watt = v a t
    quido = k v i d o
    text = t e k s t
    existovat = e g z i s t o v a t
    oběd = o b j e t
    pěna = p j e n a
    věc = v j e c
    dělo = dj e l o
    tělo = tj e l o
    něco = nj e c o
    město = m nj e s t o
    ticho = tj i x o
    dík = dj ii k
    tyč = t i ch
    dým = d ii m
    politika = p o l i t i k a
    disk = d i s k
    technika = t e x n i k a
    univerzita = u n i v e r z i t a
    komunismus = k o m u n i z m u s
    fantastický = f a n t a s t i c k ii
    dělnický = dj e l nj i c k ii
    nemocnici = n e m o c nj i c i
    chodil = x o dj i l
    oblasti = o b l a s tj i
    Marii = m a r i j i
    filosofie = f i l o z o f i j e
    vzpomínka = f s p o m ii ng k a
    rozsah = r o s a x
    léčba = l ee dzh b a
    led = l e t
    bůh = b uu x
    svět = s v j e t
    tři = t rsh i
    říz = rzh ii s
    keř = k e rsh
    hořký = h o rsh k ii
    tank = t a ng k
    Anna = a n a
    měkký = m nj e k ii
    Müller = m i l e r
    bude-li = b u d e l i
    """),
)
def test_standard_pronunciation_ranks_first(word, phones):
    assert pronounce_in_pacal(word)[0] == phones


@pytest.mark.parametrize(
    ("word", "expected"),
    parse_table("""
    shoda = z h o d a, s x o d a
    shnilý = z h nj i l ii, s x nj i l ii
    tramvaj = t r a m v a j, t r a mg v a j
    anděl = a n dj e l, a nj dj e l
    rozsah = r o s a x, r o s s a x
    nejjasnější = n e j a s nj e j sh ii, n e j j a s nj e j sh ii
    dětský = dj e t s k ii, dj e c k ii
    lidský = l i t s k ii, l i c k ii
    větší = v j e t sh ii, v j e ch ii
    mladší = m l a t sh ii, m l a ch ii
    okno = o k n o, v o k n o
    jsem = j s e m, s e m
    jsi = j s i, s i
    jsme = j s m e, s m e
    jste = j s t e, s t e
    jsou = j s ow, s ow
    srdce = s r t c e, s r c e
    sedm = s e d m, s e d u m
    osm = o s m, o s u m
    patnáct = p a t n aa c t, p a t n aa s t
    president = p r e s i d e n t, p r e z i d e n t
    odznak = o d z n a k, o dz n a k
    blatiha = b l a tj i h a, b l a t i h a
    """),
)
def test_both_variants_of_a_word_are_generated(word, expected):
    assert set(expected.split(", ")) <= set(pronounce_in_pacal(word))


@pytest.mark.parametrize("word", ["nic", "děti", "ticho", "politika", "disk"])
def test_listed_stem_has_no_ambiguous_syllable(word):
    assert len(pronounce_in_pacal(word)) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    parse_table("""
    pes běží = p e z, p e s
    pes spí = p e s
    pes vyje = p e s
    pes. Běží = p e s
    abych byl = a b i h, a b i x
    k domu = g, k
    k lesu = k
    s bratrem = z, s
    v lese = v, f
    v poli = f
    v okně = f, v
    z lesa = z, s
    pod vodou = p o d, p o t
    nad námi = n a d, n a t
    od vás = o d, o t, v o d, v o t
    bez peněz = b e s
    před námi = p rsh e d, p rsh e t
    """),
)
def test_final_phone_assimilates_to_the_next_word(text, expected):
    assert pronounce_in_context(text)[0] == expected.split(", ")


@pytest.mark.parametrize(
    ("word", "phones", "respelling"),
    parse_table("""
    nic = nj i c = ňic
    kdo = g d o = gdo
    disk = d i s k = dysk
    dřít = d rzh ii t = dřít
    třít = t rsh ii t = tř'ít
    auto = aw t o = auto
    nauka = n a u k a = na'uka
    džbán = dzh b aa n = džbán
    odžít = o d zh ii t = od'žít
    odznak = o dz n a k = odznak
    podzemí = p o d z e m ii = pod'zemí
    noc = n o c = noc
    tento = t e n t o = tento
    hangár = h a ng g aa r = han'gár
    samba = s a m b a = samba
    tonfa = t o mg f a = tom'fa
    """),
)
def test_respelling_converts_in_both_directions(word, phones, respelling):
    assert phones in pronounce_in_pacal(word)
    assert CZECH.format_respelling(CZECH.parse_phones(phones)) == respelling
    assert CZECH.notation(CZECH.read_respelling(respelling)[0]) == phones
    assert phones in pronounce_in_pacal(respelling)


@given(st.lists(st.sampled_from(CZECH.inventory), min_size=1, max_size=30), st.sampled_from("'’"))
def test_any_phone_sequence_round_trips_through_respelling(phones, apostrophe):
    respelling = CZECH.format_respelling(tuple(phones))
    assert CZECH.read_respelling(respelling.replace("'", apostrophe))[0] == tuple(phones)
    assert not any(spelling in respelling for spelling in ("ě", "di", "ti", "ni", "dí", "tí", "ní"))


def test_every_phone_pair_round_trips_through_respelling():
    pairs = [(first, second) for first in CZECH.inventory for second in CZECH.inventory]
    assert [CZECH.read_respelling(CZECH.format_respelling(pair))[0] for pair in pairs] == pairs


@pytest.mark.parametrize(
    ("word", "respelling", "expected"),
    parse_table("""
    Alacoque = alakok = a l a k o k
    Moody = múdy = m uu d i
    Descartes = dekárt = d e k aa r t
    Weinfurter = vajnfurtr = v a j n f u r t r
    Michelangelo = mikelandželo = m i k e l a n dzh e l o
    """),
)
def test_foreign_name_is_correct_only_when_respelled(word, respelling, expected):
    assert expected not in pronounce_in_pacal(word)
    assert (
        pronounce_in_pacal(respelling)[0]
        == CZECH.notation(CZECH.read_respelling(respelling)[0])
        == expected
    )


def test_example_sentence_matches_the_itat_2018_paper():
    expected = (
        "p r o ch sp s e sp t o t o sp n e s t a l o sp m a r i j i sp m a r k ee tj e sp"
        " a l a k o k sil"
    )
    best_variants = [
        variants[0]
        for variants in pronounce_in_context("Proč se toto nestalo Marii Markétě alakok?")
    ]
    assert " sp ".join(best_variants) + " sil" == expected
    assert CZECH.notation(CZECH.parse_phones(expected)) == " ".join(best_variants)


def test_respelling_is_parsed_literally_and_then_with_the_rules():
    assert [CZECH.notation(phones) for phones in CZECH.read_respelling(" Džordž. ")] == [
        "dzh o r dzh",
        "dzh o r ch",
    ]


def test_decomposed_letters_are_normalized():
    assert pronounce_in_pacal(unicodedata.normalize("NFD", "Příliš")) == ["p rsh ii l i sh"]


@pytest.mark.parametrize(
    ("respelling", "message"),
    [
        ("", "Type the word"),
        ("al4kok", "cannot read “al4kok”"),
        ("жук", "cannot read"),
        ("a" * 401, "400"),
    ],
)
def test_invalid_respelling_is_rejected(respelling, message):
    with pytest.raises(LexiconError, match=message):
        CZECH.read_respelling(respelling)


@pytest.mark.parametrize(("text", "phone"), [("a l qq k", "qq"), ("θ ɛ", "θ"), ("a1", "a1")])
def test_unknown_phone_is_named_in_the_error(text, phone):
    with pytest.raises(LexiconError, match=f"“{phone}” is not a phone"):
        CZECH.parse_phones(text)


@pytest.mark.verify
def test_first_variant_matches_wikipron_for_held_out_words(shared_data_directory):
    assert (
        compute_agreement(CZECH.pronounce_word, load_held_out_reference(shared_data_directory))
        >= 97
    )
