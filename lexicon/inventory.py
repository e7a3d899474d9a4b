"""A language's phone set, and the mapping of any other IPA onto it."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from lexicon.exceptions import LexiconError
from lexicon.ipa import (
    CONSONANTS,
    MODIFIERS,
    Phones,
    compute_phone_distance,
    is_ipa,
    normalize_ipa,
    split_ipa_segments,
)

STRIP_MODIFIERS = str.maketrans("", "", MODIFIERS)
# If a language has only one phone of such a pair, dictionaries write it with either symbol.
SWAP_INTERCHANGEABLE = str.maketrans("hɦrɾlɫvʋxχʁʀeɛoɔiɪuʊaɑ", "ɦhɾrɫlʋvχxʀʁɛeɔoɪiʊuɑa")
# On a consonant, a caron forms an orthographic letter (š, č, ř). In IPA it only marks a tone.
CONSONANT_WITH_CARON = re.compile(f"[{''.join(CONSONANTS)}]\u030c")


class PhoneInventory:
    def __init__(self, phones: Iterable[str], aliases: Mapping[str, str] | None = None) -> None:
        """`aliases` maps other symbols to space-separated phones, or to "" to drop them."""
        self.phones: Phones = tuple(phones)
        self._phones_by_symbol: dict[str, Phones] = {
            normalize_ipa(phone): (phone,) for phone in self.phones
        }
        for alias, target in (aliases or {}).items():
            self._phones_by_symbol[normalize_ipa(alias)] = tuple(target.split())
        self._single_segments = [
            symbol for symbol in self._phones_by_symbol if len(split_ipa_segments(symbol)) == 1
        ]
        self.map_to_nearest = lru_cache(maxsize=4096)(self._map_to_nearest)
        self.match_symbol = lru_cache(maxsize=4096)(self._match_symbol)

    def _match_symbol(self, symbol: str) -> Phones | None:
        """Return the phones that `symbol` denotes, ignoring narrow detail, or None."""
        if not is_ipa(symbol) or CONSONANT_WITH_CARON.search(unicodedata.normalize("NFD", symbol)):
            return None
        narrow = normalize_ipa(symbol)
        short = narrow.translate(STRIP_MODIFIERS)
        long = short + "ː"
        broad = (long, short) if "ː" in narrow else (short, long)
        for candidate in (narrow, *broad, *(ipa.translate(SWAP_INTERCHANGEABLE) for ipa in broad)):
            if candidate in self._phones_by_symbol:
                return self._phones_by_symbol[candidate]
        return None

    def parse_phones(self, text: str, notation: Mapping[str, str] | None = None) -> Phones:
        """Parse space-separated symbols: IPA, or the keys of `notation`, which maps to phones."""
        phones: list[str] = []
        for symbol in text.split():
            if notation is None:
                symbol_phones = self.match_symbol(symbol)
            else:
                symbol_phones = (notation[symbol],) if symbol in notation else None
            if symbol_phones is None:
                raise LexiconError(
                    "“%(symbol)s” is not a phone of this language.", symbol=symbol[:20]
                )
            phones += symbol_phones
        if not phones:
            raise LexiconError("There are no phones.")
        return tuple(phones)

    def _map_to_nearest(self, symbol: str) -> Phones:
        """Return the phones nearest to `symbol`: none for a tone mark, several for a sequence."""
        remaining = split_ipa_segments(symbol)
        phones: list[str] = []
        while remaining:
            match_length = next(
                (size for size in (3, 2) if "".join(remaining[:size]) in self._phones_by_symbol), 1
            )
            phones += self._find_nearest("".join(remaining[:match_length]))
            remaining = remaining[match_length:]
        return tuple(phones)

    def _find_nearest(self, segment: str) -> Phones:
        if segment in self._phones_by_symbol:
            return self._phones_by_symbol[segment]
        if segment.startswith(("ts", "dz")) and segment[:2] not in self._phones_by_symbol:
            return self._find_nearest(segment[0]) + self._find_nearest(segment[1:])
        candidates = (symbol for symbol in self._single_segments if self._phones_by_symbol[symbol])
        nearest = min(candidates, key=lambda symbol: compute_phone_distance(segment, symbol))
        return self._phones_by_symbol[nearest]
