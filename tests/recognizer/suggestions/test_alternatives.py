from dataclasses import replace

import pytest

from recognizer.suggestions.alternatives import find_alternatives
from recognizer.suggestions.vocabulary import Vocabulary
from timedtext.records import Origin, Word


@pytest.fixture
def list_alternatives(czech_lexicon):
    def find_spans_and_texts(words, index, source, collection_words=()):
        vocabulary = Vocabulary(czech_lexicon, [collection_words])
        alternatives = find_alternatives(words, index, source, czech_lexicon, vocabulary)
        return [(list(span), text) for span, text, _ in alternatives]

    return find_spans_and_texts


@pytest.mark.parametrize(
    ("text", "index", "expected"),
    [
        ("Tam leží {kolo,|kola} ale ne tady.", 2, ([2], "kola,")),
        ("Tam leží {kolo,|molo} ale ne tady.", 2, ([2], "molo,")),
        ("{„Lyba|ryba} plave.", 0, ([0], "„Ryba")),
        ("To je {na draží.|nádraží}", 3, ([2, 3], "nádraží.")),
        ("Byl {tamtaky.|tam taky}", 1, ([1], "tam taky.")),
    ],
)
def test_spoken_words_are_first_with_the_punctuation_of_the_draft(
    synthesize_draft, list_alternatives, text, index, expected
):
    [words], source = synthesize_draft(text)
    assert list_alternatives(words, index, source)[0] == expected


def test_manual_neighbor_is_never_replaced(synthesize_draft, list_alternatives):
    [words], source = synthesize_draft("To je {na draží.|nádraží}")
    words[2] = replace(words[2], origin=Origin.TYPED)
    assert {tuple(span) for span, _ in list_alternatives(words, 3, source)} == {(3,)}


def test_name_from_the_collection_keeps_its_capital(synthesize_draft, list_alternatives):
    [words], source = synthesize_draft("Přišel pan {krumbalek|krumpolek} domů.")
    manual_words = [Word(text, 0, 0, origin=Origin.TYPED) for text in ("Pan", "Krumpolek.")]
    assert list_alternatives(words, 2, source, manual_words)[0] == ([2], "Krumpolek")
    assert ([2], "Krumpolek") not in list_alternatives(words, 2, source)


@pytest.mark.parametrize("changes", [{"occurrence": "[unclear]"}, {"end": 3600.0}])
def test_wildcard_or_overlong_word_has_none(synthesize_draft, list_alternatives, changes):
    [words], source = synthesize_draft("Tam leží {kolo|kosa}")
    words[2] = replace(words[2], **changes)
    assert list_alternatives(words, 2, source) == []
