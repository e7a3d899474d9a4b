import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicon import languages
from lexicon.dictionary import Entry, Lexicon
from timedtext.tokenizer import tokenize

ENTRY_ID = 7


def build_lexicon_with_entry(code, word, respelling, **entry_fields):
    language = languages.load(code)
    phones = language.read_respelling(respelling)[0]
    return Lexicon(language, entries=[Entry(ENTRY_ID, word, phones, **entry_fields)])


def get_entry_respellings(lexicon, occurrence):
    [variants] = lexicon.pronounce([occurrence])
    return [
        lexicon.language.format_respelling(variant.phones)
        for variant in variants
        if variant.entry_id == ENTRY_ID
    ]


@pytest.mark.parametrize("occurrence", ["Alacoque", "alacoque", "„ALACOQUE?“", "(Alacoque),"])
def test_entry_matches_regardless_of_case_and_punctuation(occurrence):
    lexicon = build_lexicon_with_entry("cs", "Alacoque", "alakok")
    assert get_entry_respellings(lexicon, occurrence) == ["alakok"]


def test_entry_ranks_before_the_generated_variants(czech):
    [variants] = build_lexicon_with_entry("cs", "Moody", "múdy").pronounce(["Moody"])
    assert [czech.notation(variant.phones) for variant in variants] == ["m uu d i", "m o o d i"]
    assert [variant.entry_id for variant in variants] == [ENTRY_ID, None]
    assert [variant.cost for variant in variants] == [0.0, 0.5]


def test_many_entries_do_not_displace_all_generated_variants(czech):
    entries = [Entry(entry_id, "pes", ("a",) * entry_id) for entry_id in range(1, 40)]
    [variants] = Lexicon(czech, entries=entries).pronounce(["pes"])
    assert [variant.entry_id for variant in variants] == [39, 38, 37, 36, 35, 34, 33, 32, None]


@pytest.mark.parametrize(
    ("word", "respelling", "inflected", "expected"),
    [
        ("Weinfurter", "vajnfurtr", "Weinfurterovi", "vajnfurtrovi"),
        ("Weinfurter", "vajnfurtr", "weinfurterových", "vajnfurtrovích"),
        ("Weinfurter", "vajnfurtr", "Weinfurterův", "vajnfurtrúf"),
        ("Weinfurter", "vajnfurtr", "Novák-Weinfurterová", "novákvajnfurtrová"),
        ("Weinfurterovi", "vajnfurtrovi", "Weinfurter", "vajnfurtr"),
        ("Alacoque", "alakok", "Alacoquové", "alakokové"),
        ("Alacoque", "alakok", "Alacoqueovi", "alakokovi"),
        ("Moody", "múdy", "Moodyho", "múdyho"),
        ("Moody", "múdy", "Moodyovi", "múdyjovi"),
        ("Descartes", "dekárt", "Descartesovi", "dekártovi"),
        ("Michelangelo", "mikelandželo", "Michelangela", "mikelandžela"),
        ("Freud", "frojt", "Freudovi", "frojdovi"),
        ("Freud", "frojt", "Freudovský", "frojdofskí"),
        ("Diderot", "dydró", "Diderotem", "dydrótem"),
        ("Amanda", "emenda", "Amandě", "emenďe"),
        ("Mike", "majk", "Mikem", "majkem"),
    ],
)
def test_entry_applies_to_czech_inflected_forms(word, respelling, inflected, expected):
    lexicon = build_lexicon_with_entry("cs", word, respelling)
    assert get_entry_respellings(lexicon, inflected)[0] == expected


@pytest.mark.parametrize(
    ("code", "word", "ipa", "inflected", "expected"),
    [
        ("en", "Cholmondeley", "tʃ ʌ m l i", "Cholmondeley’s", "tʃ ʌ m l i z"),
        ("en", "Menzies", "m ɪ ŋ ɪ s", "Menzieses", "m ɪ ŋ ɪ s ɪ z"),
        ("en", "Van-Gogh", "v æ n ɡ ɔ f", "Van-Goghs", "v æ n ɡ ɔ f s"),
        ("en", "quay", "k w eɪ", "quayed", "k w eɪ d"),
        ("de", "Worcester", "v ʊ s t ɐ", "Worcesters", "v ʊ s t ɐ s"),
        ("sk", "Weinfurter", "v a j n f u r t r", "Weinfurterovi", "v a j n f u r t r o v i"),
        ("fr", "Auchinleck", "a f l ɛ k", "d'Auchinleck", "d a f l ɛ k"),
    ],
)
def test_entry_applies_to_inflected_forms_in_other_languages(code, word, ipa, inflected, expected):
    lexicon = build_lexicon_with_entry(code, word, ipa)
    assert get_entry_respellings(lexicon, inflected)[0] == expected


@pytest.mark.parametrize(
    ("code", "word", "respelling", "unrelated_word"),
    [
        ("cs", "Lee", "lí", "Lem"),
        ("cs", "Dave", "dejf", "davu"),
        ("cs", "Rose", "rous", "rosa"),
        ("cs", "Moody", "múdy", "moodle"),
        ("en", "Ng", "ing", "ngs"),
        ("en", "Hi", "hee", "his"),
        ("de", "Mike", "meik", "Mikado"),
    ],
)
def test_short_entry_does_not_apply_to_unrelated_words(code, word, respelling, unrelated_word):
    lexicon = build_lexicon_with_entry(code, word, respelling)
    assert get_entry_respellings(lexicon, unrelated_word) == []


def test_generated_variant_is_not_attributed_to_an_entry():
    assert get_entry_respellings(build_lexicon_with_entry("cs", "Novák", "novák"), "Novákovi") == []


def test_cross_word_voicing_applies_to_an_entry(czech):
    lexicon = build_lexicon_with_entry("cs", "Alacoque", "alakok")
    variants, _ = lexicon.pronounce(["Alacoque", "byla"])
    assert czech.format_respelling(variants[0].phones) == "alakog"
    assert variants[0].entry_id == ENTRY_ID


def test_with_entries_does_not_modify_the_original_lexicon(czech):
    original = build_lexicon_with_entry("cs", "Moody", "múdy")
    extended = original.with_entries([Entry(8, "moody", czech.parse_phones("m u d i"))])
    [extended_variants] = extended.pronounce(["Moodyho"])
    [original_variants] = original.pronounce(["Moodyho"])
    assert [variant.entry_id for variant in extended_variants] == [8, ENTRY_ID, None]
    assert [variant.entry_id for variant in original_variants] == [ENTRY_ID, None]


def test_retired_pronunciation_is_removed_unless_it_is_the_only_one(czech):
    transcriptions = {"Jsem": "j s e m", "pes": "p e s", "Moodyho": "m uu d i h o"}
    retired = [
        Entry(0, word, czech.parse_phones(phones)) for word, phones in transcriptions.items()
    ]
    moody = Entry(ENTRY_ID, "moody", czech.parse_phones("m uu d i"))
    lexicon = Lexicon(czech, retired=retired).with_entries([moody])
    word_variants = [lexicon.pronounce([word])[0] for word in transcriptions]
    assert [
        [(czech.format_respelling(variant.phones), variant.cost) for variant in variants]
        for variants in word_variants
    ] == [
        [("sem", 0.0)],
        [("pes", 0.0)],
        [("moodyho", 0.0)],
    ]


def test_entry_phones_outside_the_inventory_map_to_the_nearest(czech):
    lexicon = Lexicon(czech, entries=[Entry(ENTRY_ID, "wit", ("w", "i", "t"))])
    assert get_entry_respellings(lexicon, "wit") == ["vit"]


def test_mixed_language_adds_a_variant_in_the_main_inventory(czech, english):
    [variants] = Lexicon(czech, mixed=[english]).pronounce(["nice"])
    assert [czech.format_respelling(variant.phones) for variant in variants] == ["ňice", "nais"]


def test_mixed_language_variant_survives_pruning(english):
    [variants] = Lexicon(languages.load("hi-Latn"), mixed=[english]).pronounce(["computer"])
    assert any(variant.phones[:5] == ("k", "ə", "m", "p", "j") for variant in variants)


@pytest.mark.parametrize(
    "occurrence", ["[unclear]", "[door slams],", "pro-", "…", "жук", "a" * 101]
)
def test_unpronounceable_token_has_no_variants(czech, occurrence):
    assert Lexicon(czech).pronounce(["to", occurrence, "je"])[1] == []


def test_respelling_of_a_number_becomes_its_spoken_form(czech):
    lexicon = Lexicon(czech)
    number = lexicon.pronounce_respelling("1,5", " jeden a  půl")[0]
    name = lexicon.pronounce_respelling("Moody", "múdy")[0]
    assert (number.spoken, czech.format_respelling(number.phones)) == ("jeden a půl", "jedenapúl")
    assert (name.spoken, czech.format_respelling(name.phones)) == ("", "múdy")


def test_spoken_form_of_an_entry_is_returned():
    lexicon = build_lexicon_with_entry("cs", "1,5", "jeden a půl", spoken="jeden a půl")
    [variants] = lexicon.pronounce(["1,5."])
    assert (variants[0].spoken, variants[0].entry_id) == ("jeden a půl", ENTRY_ID)


@pytest.mark.parametrize("code", ["cs", "en", "de", "fil"])
@given(text=st.text(max_size=20) | st.text("aěIVXňdq'-0129.,:/%$§½²٣ ", max_size=20))
def test_any_text_yields_sorted_variants_within_the_inventory(code, text):
    lexicon = build_lexicon_with_entry(code, "dada", "ta")
    for variants in lexicon.pronounce(tokenize(text)):
        costs = [variant.cost for variant in variants]
        assert costs == sorted(costs)
        assert costs[:1] in ([], [0.0])
        assert all(
            variant.phones and set(variant.phones) <= set(lexicon.language.inventory)
            for variant in variants
        )
