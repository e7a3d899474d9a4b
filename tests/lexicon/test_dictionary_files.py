import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicon import languages
from lexicon.dictionary import Entry
from lexicon.dictionary_files import read, write
from lexicon.exceptions import LexiconError


def parse_dictionary_text(directory, text, language, encoding="utf-8"):
    path = directory / "words.dict"
    path.write_bytes(text.encode(encoding))
    return read(path, language)


def list_entries(dictionary):
    return [(entry.wordform, " ".join(entry.phones)) for entry in dictionary.entries]


def test_cmudict_is_parsed_with_stress_variants_and_comments(tmp_path, english):
    text = ";;; a note\nABOUT  AH0 B AW1 T\nABOUT(2)  B AW1 T # quick\nCut K AH1 T\n"
    dictionary = parse_dictionary_text(tmp_path, text, english)
    assert list_entries(dictionary) == [
        ("about", "ə b aʊ t"),
        ("about", "b aʊ t"),
        ("cut", "k ʌ t"),
    ]
    assert dictionary.errors == []


def test_mfa_dictionary_is_parsed_with_probabilities_and_narrow_phones(tmp_path, english):
    text = "# made by hand\n<unk>\tspn\ntop\t0.99\t0.1\t1.46\t0.93\ttʰ ɑ p\nmy\t1.0\tm aj\n"
    assert list_entries(parse_dictionary_text(tmp_path, text, english)) == [
        ("top", "t ɑ p"),
        ("my", "m aɪ"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1250"])
def test_pacal_is_parsed_in_windows_encodings(tmp_path, czech, encoding):
    text = "příliš p rsh ii l i sh sp\r\n\r\nžluťoučký zh l u tj ow ch k ii\r\nnoc n o c\r\n"
    assert list_entries(parse_dictionary_text(tmp_path, text, czech, encoding)) == [
        ("příliš", "p r̝̊ iː l ɪ ʃ"),
        ("žluťoučký", "ʒ l ʊ c oʊ̯ t͡ʃ k iː"),
        ("noc", "n o t͡s"),
    ]


def test_notation_of_c_is_detected_from_the_whole_file(tmp_path, czech):
    dictionary = parse_dictionary_text(tmp_path, "lať\tl a c\nšíp\tʃ iː p\n", czech)
    assert czech.format_respelling(dictionary.entries[0].phones) == "lať"


def test_invalid_lines_are_reported_and_valid_lines_are_parsed(tmp_path, english):
    dictionary = parse_dictionary_text(
        tmp_path, "cat K AE T\ndog D QQ G\n\nbird\npro- P R OW\n", english
    )
    assert list_entries(dictionary) == [("cat", "k æ t")]
    assert list(map(str, dictionary.errors)) == [
        "Line 2: “QQ” is not a phone of this language.",
        "Line 4: There are no phones.",
        "Line 5: “pro-” is not a whole word.",
    ]


def test_line_error_message_is_translated_by_its_message_ids(tmp_path, english):
    catalog = {
        "Line %(line_number)s: %(cause)s": "Řádek %(line_number)s: %(cause)s",
        "“%(symbol)s” is not a phone of this language.": "„%(symbol)s“ není hláska.",
    }
    [error] = parse_dictionary_text(tmp_path, "cat K AE T\ndog D QQ G\n", english).errors
    assert error.message.render(catalog.__getitem__) == "Řádek 2: „QQ“ není hláska."


@pytest.mark.parametrize("text", ["3,5,t r i\n,,\n", "3,5;0,9;t r i;", '"3,5","t r i"'])
def test_csv_dictionary_is_parsed(tmp_path, czech, text):
    assert list_entries(parse_dictionary_text(tmp_path, text, czech)) == [("3,5", "t r ɪ")]


@pytest.mark.parametrize(("text", "message"), [(";;; only a note\n", "no words"), ("", "is empty")])
def test_file_without_words_is_rejected(tmp_path, english, text, message):
    with pytest.raises(LexiconError, match=message):
        parse_dictionary_text(tmp_path, text, english)


def test_write_produces_mfa_and_cmudict_formats(english):
    entries = [Entry(1, "a", ("ə",)), Entry(2, "2", ("t", "u"), "two"), Entry(3, "a", ("eɪ",))]
    assert write(entries, english, "mfa") == "2\tt u\na\tə\na\teɪ\n"
    assert write(entries, english, "cmudict") == "2 T UW # spoken: two\na AH0\na(2) EY\n"


@pytest.mark.parametrize("style", ["mfa", "cmudict"])
@pytest.mark.parametrize("code", ["cs", "en", "hi"])
@given(data=st.data())
def test_written_dictionary_round_trips(tmp_path_factory, code, style, data):
    language = languages.load(code)
    words = st.sampled_from(["a", "žluť", "don't", "1945", "3,5", "%", "#", "#1", "है"])
    phones = st.lists(st.sampled_from(language.inventory), min_size=1, max_size=5).map(tuple)
    spoken = st.sampled_from(["", "dva a půl"] if style == "cmudict" else [""])
    rows = data.draw(st.dictionaries(st.tuples(words, phones), spoken, min_size=1))
    text = write(
        [Entry(0, *key, spoken_form) for key, spoken_form in rows.items()], language, style
    )
    dictionary = parse_dictionary_text(tmp_path_factory.getbasetemp(), text, language)
    assert {(entry.wordform, entry.phones): entry.spoken for entry in dictionary.entries} == rows


@pytest.mark.parametrize(
    ("name", "code", "word", "ipa"),
    [
        ("cmudict__excerpt.dict", "en", "behaviour", "b ɪ h eɪ v j ɚ"),
        ("mfa__english_us_mfa_reduced.dict", "en", "many", "m ɛ n i"),
        ("mfa__test_hindi.txt", "hi", "हैं", "h ɛː"),
        ("mfa__test_mixed_format_dictionary.txt", "en", "this", "ð ɪ s"),
        ("mfamodels__czech_mfa_excerpt.dict", "cs", "dredovou", "d r ɛ d o v oʊ̯"),
        ("pocketsphinx__cmudict-en-us_excerpt.dict", "en", "con", "k ɑ n"),
        ("pocketsphinx__turtle.dic", "en", "are", "ɚ"),
    ],
)
def test_real_dictionaries_are_parsed_without_errors(shared_data_directory, name, code, word, ipa):
    dictionary = read(shared_data_directory / "formats/dict" / name, languages.load(code))
    assert dictionary.errors == []
    assert (word, ipa) in list_entries(dictionary)
