"""The base class of all languages."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from lexicon.exceptions import LexiconError
from lexicon.inflection import BaseForm, find_generic_base_forms
from lexicon.inventory import PhoneInventory
from lexicon.ipa import Phones
from lexicon.variants import Variants, concatenate_variants
from lexicon.verbalization import Verbalizer, is_written_out
from timedtext.tokenizer import to_wordform, tokenize

# In characters. The longest words in real use have about 70.
MAX_WORD_LENGTH = 100
MAX_RESPELLING_LENGTH = 400


class Language(ABC):
    """Grapheme-to-phoneme conversion and phone notation for one language.

    `voice` is the id of the eSpeak NG voice that synthesizes speech for its bootstrap model.
    """

    def __init__(
        self, code: str, voice: str, phone_inventory: PhoneInventory, verbalizer: Verbalizer
    ) -> None:
        self.code = code
        self.voice = voice
        self.inventory = phone_inventory.phones
        self.verbalizer = verbalizer
        # Other languages in which its speakers say numbers.
        self.number_languages: Sequence[Language] = ()
        self._phone_inventory = phone_inventory

    @abstractmethod
    def generate_variants(self, wordform: str) -> Variants:
        """Return the variants of a word in isolation, best first; none for unsupported letters."""

    def pronounce_word(self, wordform: str) -> list[Phones]:
        """Return the phones of each variant of a word in isolation, best first."""
        return [phones for phones, _ in self.generate_variants(wordform)]

    def get_substitute(self, phones: Phones) -> Phones:
        """Return `phones` restricted to those that the bootstrap model is trained on."""
        return phones

    def pronounce_phrase(self, text: str) -> Variants:
        """Return the variants of space-separated words, without cross-word effects."""
        return concatenate_variants(self.generate_variants(word) for word in text.split())

    def apply_sandhi(
        self, wordform: str, phones: Phones, next_wordform: str, next_phones: Phones
    ) -> Variants:
        """Return the variants of `phones` before the next word, such as by liaison or voicing."""
        return [(phones, 0.0)]

    def find_base_forms(self, wordform: str, is_name: bool) -> Iterable[BaseForm]:
        """Return the forms of which `wordform` may be an inflection."""
        return find_generic_base_forms(wordform, self._get_best_phones)

    def _get_best_phones(self, wordform: str) -> Phones:
        return next(iter(self.pronounce_word(wordform)), ())

    def format_respelling(self, phones: Phones) -> str:
        """Return `phones` as they are shown to volunteers. `read_respelling` is the inverse."""
        return self.format_ipa(phones)

    def read_respelling(self, respelling: str) -> list[Phones]:
        """Return the variants of a word that a user typed as it sounds, best first."""
        if len(respelling) > MAX_RESPELLING_LENGTH:
            raise LexiconError(
                "A pronunciation may have up to %(max_length)s characters.",
                max_length=MAX_RESPELLING_LENGTH,
            )
        if not to_wordform(respelling):
            raise LexiconError("Type the word as it sounds.")
        if variants := self._parse_respelling(respelling):
            return list(dict.fromkeys(variants))
        raise LexiconError(
            "We cannot read “%(respelling)s”. Type it as it sounds, in letters only.",
            respelling=respelling,
        )

    def _parse_respelling(self, respelling: str) -> list[Phones]:
        text = " ".join(map(to_wordform, tokenize(respelling)))
        word_variants = self.pronounce_phrase(text) if is_written_out(text) else []
        as_words = [phones for phones, _ in word_variants]
        symbols = respelling.strip().strip("/[]").split()
        if not symbols or not all(map(self._phone_inventory.match_symbol, symbols)):
            return as_words
        # The input is IPA, as `format_respelling` writes it. A single symbol may also be a word.
        as_ipa = self.parse_phones(" ".join(symbols))
        return [as_ipa, *as_words] if len(symbols) == 1 else [as_ipa]

    def format_ipa(self, phones: Phones) -> str:
        return " ".join(phones)

    def notation(self, phones: Phones) -> str:
        """Return `phones` in the notation that is conventional for the language."""
        return self.format_ipa(phones)

    def parse_phones(self, text: str) -> Phones:
        """Parse space-separated phones in any notation that the language supports."""
        return self.build_phone_parser([text])(text)

    def build_phone_parser(self, transcriptions: Sequence[str]) -> Callable[[str], Phones]:
        """Detect the one notation that all `transcriptions` use, and return a parser for it."""
        return self._phone_inventory.parse_phones

    def map_to_inventory(self, ipa_symbols: Iterable[str]) -> Phones:
        """Map any IPA onto the inventory. Each symbol maps independently to zero or more phones."""
        map_to_nearest = self._phone_inventory.map_to_nearest
        return tuple(phone for symbol in ipa_symbols for phone in map_to_nearest(symbol))
