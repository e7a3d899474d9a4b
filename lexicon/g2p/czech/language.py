"""The Czech `Language`."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from lexicon.base import MAX_WORD_LENGTH, Language
from lexicon.g2p.czech.alphabet import (
    CODE_TO_IPA,
    IPA_TO_CODE,
    IPA_TO_PACAL,
    VOICED,
    VOICELESS,
    VOWELS,
    decode_phones,
    encode_phones,
)
from lexicon.g2p.czech.inflection import find_czech_base_forms
from lexicon.g2p.czech.irregular import generate_regular_spellings
from lexicon.g2p.czech.numerals import CzechVerbalizer
from lexicon.g2p.czech.respelling import parse_respelling, render_respelling
from lexicon.g2p.czech.rules import (
    MORPHEME_BOUNDARY,
    apply_phonology,
    convert_graphemes,
    voice_final_obstruents,
)
from lexicon.inflection import BaseForm
from lexicon.inventory import PhoneInventory
from lexicon.ipa import Phones
from lexicon.variants import Variants, concatenate_variants, select_best

# Other symbols that eSpeak, Wiktionary and the Montreal Forced Aligner use for these phones.
PHONE_ALIASES = {
    "e": "ɛ", "eː": "ɛː", "i": "ɪ", "u": "ʊ", "h": "ɦ", "dʑ": "d͡z", "ʔ": "", "ɣ": "ɦ",
    "aw": "aʊ̯", "ew": "eʊ̯", "ow": "oʊ̯", "au": "aʊ̯", "eu": "eʊ̯", "ɛu": "eʊ̯", "ou": "oʊ̯",
}  # fmt: skip
PACAL_TO_IPA = {pacal: phone for phone, pacal in IPA_TO_PACAL.items()}
# Accented Czech letters that denote one phone. They are accepted within both PACal and IPA.
ACCENTED_LETTER_PHONES = {letter: CODE_TO_IPA[letter] for letter in "áéíóúťďňšžčř"} | {
    "ů": CODE_TO_IPA["ú"],
    "ý": CODE_TO_IPA["í"],
}
PAUSE_SYMBOL = re.compile(r"(?<!\S)(?:sp|sil)(?!\S)")

CZECH_LETTERS = re.compile("[a-záčďéěíňóřšťúůýž']+")
TO_CZECH_LETTERS = str.maketrans({
    "ä": "e", "ö": "é", "ü": "y", "ß": "s", "ø": "é", "æ": "e", "œ": "é", "ô": "o", "ł": "l",
    "ľ": "l", "ś": "š", "ş": "š", "ć": "č", "ç": "s", "ż": "ž", "ź": "ž", "ń": "ň", "ñ": "ň",
    "đ": "dž", "ı": "y", "ð": "d", "þ": "t", "’": "'", "ʼ": "'", "-": "'",
})  # fmt: skip

# A preposition is proclitic: it joins the next word, so final devoicing does not apply to it.
VOICED_PREPOSITIONS = frozenset(["v", "z", "pod", "nad", "od", "bez", "před"])
PREPOSITIONS = VOICED_PREPOSITIONS | {"k", "s", "přes"}


class Czech(Language):
    def __init__(self, code: str = "cs") -> None:
        phone_inventory = PhoneInventory(CODE_TO_IPA.values(), PHONE_ALIASES)
        super().__init__(code, "cs", phone_inventory, CzechVerbalizer("cs", "czech-readings.txt"))

    def generate_variants(self, wordform: str) -> Variants:
        if not CZECH_LETTERS.fullmatch(wordform):
            wordform = _transliterate_to_czech(wordform)
        if not 0 < len(wordform) <= MAX_WORD_LENGTH:
            return []
        variants = [
            (decode_phones(codes), spelling_cost + rule_cost)
            for spelling, spelling_cost in generate_regular_spellings(wordform)
            for codes, rule_cost in apply_phonology(convert_graphemes(spelling))
            if codes
        ]
        if MORPHEME_BOUNDARY in wordform.strip(MORPHEME_BOUNDARY):
            variants += [(phones, 0.5) for phones in self._parse_respelling(wordform)]
        return variants if len(variants) == 1 else select_best(variants)

    def apply_sandhi(
        self, wordform: str, phones: Phones, next_wordform: str, next_phones: Phones
    ) -> Variants:
        voiced = decode_phones(voice_final_obstruents(encode_phones(phones)))
        next_code = IPA_TO_CODE[next_phones[0]]
        if voiced == phones or next_code in VOICELESS:
            return [(phones, 0.0)]
        if next_code in VOICED and next_code not in "vř":
            return [(voiced, 0.0), (phones, 1.5 if wordform in PREPOSITIONS else 0.5)]
        if wordform in VOICED_PREPOSITIONS and next_code not in VOWELS:
            return [(voiced, 0.0), (phones, 1.5)]
        # Most speakers insert a glottal stop, which is voiceless, before a vowel; Moravians do not.
        return [(phones, 0.0)] + [(voiced, 1.0)] * (wordform in PREPOSITIONS - {"k"})

    def find_base_forms(self, wordform: str, is_name: bool) -> Iterable[BaseForm]:
        return find_czech_base_forms(wordform, is_name)

    def format_respelling(self, phones: Phones) -> str:
        return render_respelling(encode_phones(phones))

    def _parse_respelling(self, respelling: str) -> list[Phones]:
        """Return the literal reading, followed by those with the phonological rules applied."""
        words = [_transliterate_to_czech(word.strip('.,!?"„“')) for word in respelling.split()]
        word_codes = [parse_respelling(word) for word in words]
        if not all(codes.strip(MORPHEME_BOUNDARY) for codes in word_codes):
            return []
        variants = concatenate_variants(
            [(decode_phones(surface_codes), cost) for surface_codes, cost in apply_phonology(codes)]
            for codes in word_codes
        )
        literal = decode_phones("".join(word_codes).replace(MORPHEME_BOUNDARY, ""))
        return [literal, *(phones for phones, _ in variants)]

    def notation(self, phones: Phones) -> str:
        return " ".join([IPA_TO_PACAL[phone] for phone in phones])

    def build_phone_parser(self, transcriptions: Sequence[str]) -> Callable[[str], Phones]:
        """Use PACal, unless IPA matches more of the distinct symbols. They disagree on `c`."""
        inventory = self._phone_inventory
        symbols = {symbol for text in transcriptions for symbol in _split_symbols(text)}
        symbols -= ACCENTED_LETTER_PHONES.keys()
        pacal_count = sum(symbol in PACAL_TO_IPA for symbol in symbols)
        ipa_count = sum(inventory.match_symbol(symbol) is not None for symbol in symbols)
        notation = PACAL_TO_IPA if pacal_count >= ipa_count else None
        letter_symbols = {
            letter: IPA_TO_PACAL[phone] if notation else phone
            for letter, phone in ACCENTED_LETTER_PHONES.items()
        }

        def parse_transcription(text: str) -> Phones:
            mapped_symbols = (letter_symbols.get(symbol, symbol) for symbol in _split_symbols(text))
            return inventory.parse_phones(" ".join(mapped_symbols), notation)

        return parse_transcription


def _split_symbols(transcription: str) -> list[str]:
    return unicodedata.normalize("NFC", PAUSE_SYMBOL.sub("", transcription)).split()


def _transliterate_to_czech(word: str) -> str:
    """Replace each foreign letter with the nearest Czech one. Return "" if one has no match."""
    letters = unicodedata.normalize("NFC", word).lower().translate(TO_CZECH_LETTERS)
    word = "".join(
        letter if CZECH_LETTERS.match(letter) else unicodedata.normalize("NFKD", letter)[0]
        for letter in letters
    )
    return word if CZECH_LETTERS.fullmatch(word) else ""
