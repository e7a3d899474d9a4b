from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recognizer.suggestions.repetitions import (
    MAX_REPETITION_COUNT,
    Name,
    extract_names,
    find_repetitions,
)
from timedtext.records import Origin, Word

NAME = Name(("Krumpolek",), ("trumbalek",))


def list_repetitions(sentences, source, lexicon, name=NAME):
    repetitions = find_repetitions([name], sentences, source, lexicon)
    return [(item.sentence_index, list(item.span), item.text) for item in repetitions]


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected"),
    [
        ("Je to trumbalek.", "Je to Krumpolek.", [NAME]),
        ("Trum balek jde.", "Krumpolek jde.", [Name(("Krumpolek",), ("trum", "balek"))]),
        ("Pan dobrý jde.", "Pan Dobrý jde.", [Name(("Dobrý",), ("dobrý",))]),
        ("Ucvat to.", "Ucpat to.", [Name(("ucpat",), ("ucvat",))]),
        (
            "Jde tam trumbalek",
            "Jde Jan Krumpolek",
            [
                Name(("Jan", "Krumpolek"), ("tam", "trumbalek")),
                Name(("Jan",)),
                Name(("Krumpolek",)),
            ],
        ),
        ("Kde to bylo?", "Kdo to byl?", []),
        ("Je to Krumpolek", "Je to Krumpolek!", []),
        ("Je to trumbalek.", "Je to [unclear].", []),
        ("Je to rok.", "Je to 1958.", []),
    ],
)
def test_names_are_the_changed_words_that_are_capitalized_or_rare(
    czech_lexicon, old_text, new_text, expected
):
    words = [Word(occurrence, 0, 0) for occurrence in new_text.split()]
    assert extract_names(old_text, words, range(len(words)), czech_lexicon) == expected


def test_same_and_similar_errors_are_found_unless_the_audio_contradicts(
    synthesize_draft, czech_lexicon
):
    texts = [
        "Přišel {trumbalek,|krumpolek} a mlčel.",
        "Byl to {krom pólek.|krumpolek}",
        "Byl to Krumpolek.",
        "Mám {krumpáček|krumpáček} doma.",
    ]
    expected = [(0, [1], "Krumpolek,"), (1, [2, 3], "Krumpolek.")]
    assert list_repetitions(*synthesize_draft(*texts), czech_lexicon) == expected
    unconfirmed = list_repetitions(*synthesize_draft(*texts, is_cached=False), czech_lexicon)
    assert unconfirmed == [*expected, (3, [1], "Krumpolek")]


def test_capital_is_inherited_only_at_the_start_of_a_sentence(synthesize_draft, czech_lexicon):
    draft = synthesize_draft("{Ucvat|ucpat} a zase {Ucvat|ucpat}")
    repetitions = list_repetitions(*draft, czech_lexicon, Name(("ucpat",), ("ucvat",)))
    assert repetitions == [(0, [0], "Ucpat"), (0, [3], "ucpat")]


def test_count_is_limited(synthesize_draft, czech_lexicon):
    draft = synthesize_draft(*["{trumbalek|krumpolek}"] * (MAX_REPETITION_COUNT + 1))
    assert len(list_repetitions(*draft, czech_lexicon)) == MAX_REPETITION_COUNT


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.booleans(), min_size=1, max_size=6))
def test_each_automatic_error_is_offered_once_and_no_manual_word_is(
    synthesize_draft, czech_lexicon, manual_flags
):
    [words], source = synthesize_draft(" ".join(["{trumbalek|krumpolek}"] * len(manual_flags)))
    words = [
        replace(word, origin=Origin.CONFIRMED) if is_manual else word
        for word, is_manual in zip(words, manual_flags, strict=True)
    ]
    spans = [span for _, span, _ in list_repetitions([words], source, czech_lexicon)]
    assert spans == [[index] for index, is_manual in enumerate(manual_flags) if not is_manual]
