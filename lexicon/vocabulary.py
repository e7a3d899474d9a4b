"""The ordinary words of a language, from simplemma's word lists."""

import heapq
import random
from collections.abc import Mapping

from lexicon.base import Language
from lexicon.data_files import read_data_rows
from lexicon.verbalization import is_written_out

SIMPLEMMA_CODES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "hyw": "hy", "fil": "tl"}
# These voices have no word list in their script, but a related language's words cover their phones.
FALLBACK_WORD_LISTS = {"kok": "hi", "mr": "hi", "ne": "hi", "ltg": "lv", "ms": "id", "smj": "se"}


def is_known(wordform: str, language: Language) -> bool:
    """Return whether `wordform` is in the language's word list; False if there is no list."""
    words = load_lemma_dictionary(language.code)
    # Only German capitalizes ordinary words; in other lists a capital marks a name.
    return wordform in words or (language.code in ("de", "lb") and wordform.capitalize() in words)


def sample_words(language: Language, count: int, seed: int = 0) -> list[str]:
    """Return `count` words for `language.voice` to synthesize."""
    return sample_voice_words(language.voice, count, seed)


def sample_voice_words(voice: str, count: int, seed: int = 0) -> list[str]:
    """Return `count` words from the voice's word list, or pseudowords if it has none."""
    rng = random.Random(seed)
    for voices, vowels, consonants in read_data_rows("alphabets.txt"):
        if voice in voices.split():
            alphabet = _expand_letter_ranges(vowels), _expand_letter_ranges(consonants)
            return [_generate_pseudoword(*alphabet, rng) for _ in range(count)]
    ordinary_words = (
        word
        for word in load_lemma_dictionary(FALLBACK_WORD_LISTS.get(voice, voice))
        if len(word) > 1 and word == word.lower() and is_written_out(word) and " " not in word
    )
    # A word list has mostly long words, and speech mostly short ones.
    words = heapq.nsmallest(count, ordinary_words, key=lambda word: rng.random() * len(word) ** 4)
    rng.shuffle(words)
    return words


def load_lemma_dictionary(code: str) -> Mapping[str, str]:
    """Return the lemma of each wordform of a language; empty if simplemma does not support it."""
    # Imported lazily, so that commands that need no word list start quickly.
    from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

    base_code = code.partition("-")[0]
    simplemma_code = SIMPLEMMA_CODES.get(base_code, base_code)
    try:
        return LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(simplemma_code)
    except ValueError:
        return {}


def _expand_letter_ranges(cell: str) -> list[str]:
    letters = []
    for item in cell.split():
        if "-" in item:
            characters = map(chr, range(ord(item[0]), ord(item[-1]) + 1))
            letters += [character for character in characters if character.isalpha()]
        else:
            letters.append(item.strip("_"))
    return letters


def _generate_pseudoword(vowels: list[str], consonants: list[str], rng: random.Random) -> str:
    syllable_count = rng.randint(1, 3)
    syllables = "".join(rng.choice(consonants) + rng.choice(vowels) for _ in range(syllable_count))
    return syllables + (rng.choice(consonants) if rng.random() < 0.3 else "")
