"""Inflection for a language with no morphology rules: a short ending, or an elided clitic."""

from collections.abc import Callable, Iterator
from functools import partial

from lexicon.ipa import Phones, is_vowel

# A candidate base form, and a function from its phones to the variants of the inflected word.
BaseForm = tuple[str, Callable[[Phones], list[Phones]]]

# In letters. A shorter stem is a prefix of too many unrelated words.
MIN_STEM_LENGTH = 5
MAX_ENDING_LENGTH = 4
FINAL_VOWELS = "aeoаеоя"


def find_generic_base_forms(
    wordform: str, generate_phones: Callable[[str], Phones]
) -> Iterator[BaseForm]:
    """Yield the forms of which `wordform` may be an inflection.

    `generate_phones` applies the language's rules, which mispronounce a foreign stem but are
    correct for its ending.
    """

    def append_ending(stem: str, base_form: str, phones: Phones) -> list[Phones]:
        ending = generate_phones(wordform)[len(generate_phones(stem)) :]
        if base_form != stem and is_vowel(phones[-1]):
            phones = phones[:-1]
        return [phones + ending]

    def prepend_clitic(base_form: str, phones: Phones) -> list[Phones]:
        return [generate_phones(wordform)[: -len(generate_phones(base_form))] + phones]

    head, apostrophe, tail = wordform.partition("'")
    if apostrophe and len(head) > 2:
        yield head, partial(append_ending, head, head)
    if apostrophe and len(tail) > len(head) + 1:
        yield tail, partial(prepend_clitic, tail)
    min_length = max(MIN_STEM_LENGTH, len(wordform) - MAX_ENDING_LENGTH)
    for stem_length in range(min_length, len(wordform)):
        stem = wordform[:stem_length]
        for base_form in (stem, *(stem + vowel for vowel in FINAL_VOWELS)):
            if not wordform.startswith(base_form) or base_form == stem:
                yield base_form, partial(append_ending, stem, base_form)
