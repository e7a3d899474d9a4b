"""Grapheme-to-phoneme conversion by an eSpeak NG voice."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

import regex

from lexicon.base import MAX_WORD_LENGTH, Language
from lexicon.data_files import read_data_rows
from lexicon.espeak.isolation import phonemize_in_subprocess
from lexicon.inventory import PhoneInventory
from lexicon.ipa import Phones
from lexicon.variants import Variants
from lexicon.verbalization import Verbalizer
from timedtext.tokenizer import SPOKEN_SYMBOLS

# For a word's isolated form, in a context where eSpeak predicts a different one.
ISOLATED_FORM_COST = 0.7


@dataclass(frozen=True, slots=True)
class Voice:
    id: str
    name: str
    scripts: tuple[str, ...]
    phones: Phones


@cache
def load_voices() -> Mapping[str, Voice]:
    """Return the supported voices by lower-case id."""
    return {
        voice_id.lower(): Voice(voice_id, name, tuple(scripts.split()), tuple(phones.split()))
        for voice_id, name, scripts, phones in read_data_rows("voices.txt")
    }


class EspeakLanguage(Language):
    def __init__(
        self,
        code: str,
        voice: Voice,
        phone_inventory: PhoneInventory | None = None,
        verbalizer: Verbalizer | None = None,
    ) -> None:
        phone_inventory = phone_inventory or PhoneInventory(voice.phones)
        super().__init__(code, voice.id, phone_inventory, verbalizer or Verbalizer(code))
        # In any other script eSpeak pronounces the name of each letter, which no speaker does.
        scripts = "".join(rf"\p{{Script_Extensions={name}}}" for name in ("Latin", *voice.scripts))
        self._supported_word = regex.compile(
            rf"[[{scripts}]&&[\p{{L}}\p{{M}}]][[{scripts}]\p{{M}}ʻ'·\u200c\u200d-]*"
            rf"|[0-9]{{1,12}}|[{SPOKEN_SYMBOLS}]",
            regex.V1,
        )
        self._phonemize_cached = lru_cache(maxsize=50_000)(self._phonemize_words)

    def generate_variants(self, wordform: str) -> Variants:
        phones = sum(self._phonemize_cached(wordform), ())
        return [(phones, 0.0)] if phones else []

    def apply_sandhi(
        self, wordform: str, phones: Phones, next_wordform: str, next_phones: Phones
    ) -> Variants:
        """Phonemize the word pair, since eSpeak models liaison, weak forms and voicing."""
        isolated = self._phonemize_cached(wordform)
        pair = self._phonemize_cached(wordform, next_wordform)
        # eSpeak merges some pairs into one word, and then the boundary is unknown.
        if isolated == (phones,) and len(pair) == 2 and pair[0] != phones:
            return [(pair[0], 0.0), (phones, ISOLATED_FORM_COST)]
        return [(phones, 0.0)]

    def _phonemize_words(self, *words: str) -> tuple[Phones, ...]:
        if not all(
            len(word) <= MAX_WORD_LENGTH and self._supported_word.fullmatch(word) for word in words
        ):
            return ()
        text = " ".join(words)
        is_latin = max(text) < "\u0370"
        ipa_words = phonemize_in_subprocess(text, self.voice, allow_language_switch=is_latin)
        return tuple(map(self.map_to_inventory, ipa_words))
