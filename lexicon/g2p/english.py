"""English: eSpeak NG's pronunciations, with weak forms, ARPAbet and inflectional endings."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from lexicon.data_files import read_data_rows
from lexicon.g2p.espeak import EspeakLanguage, Voice
from lexicon.inflection import BaseForm
from lexicon.inventory import PhoneInventory
from lexicon.ipa import Phones
from lexicon.variants import Readings, Variants, add_cost, assign_rank_costs, select_best
from lexicon.verbalization import Verbalizer

IPA_TO_ARPABET = {
    "i": "IY", "ɪ": "IH", "eɪ": "EY", "ɛ": "EH", "æ": "AE", "ɑ": "AA", "ɔ": "AO", "oʊ": "OW",
    "ʊ": "UH", "u": "UW", "ʌ": "AH", "ə": "AH0", "ɚ": "ER", "aɪ": "AY", "aʊ": "AW", "ɔɪ": "OY",
    "p": "P", "b": "B", "t": "T", "d": "D", "k": "K", "ɡ": "G", "tʃ": "CH", "dʒ": "JH", "f": "F",
    "v": "V", "θ": "TH", "ð": "DH", "s": "S", "z": "Z", "ʃ": "SH", "ʒ": "ZH", "h": "HH", "m": "M",
    "n": "N", "ŋ": "NG", "l": "L", "ɹ": "R", "w": "W", "j": "Y",
}  # fmt: skip
ALTERNATIVE_ARPABET_NAMES = [("ə", "AX"), ("ɚ", "AXR"), ("ɪ", "IX"), ("t", "DX")]
ARPABET_TO_IPA = {
    convert_case(name + stress): phone
    for phone, name in [*IPA_TO_ARPABET.items(), *ALTERNATIVE_ARPABET_NAMES]
    for stress in ("", *("012" if name[0] in "AEIOU" and name.isalpha() else ""))
    for convert_case in (str.upper, str.lower)
}
# Other symbols that eSpeak and the Montreal Forced Aligner use for these phones.
PHONE_ALIASES = {
    "ɐ": "ə", "ɜ": "ɚ", "ɾ": "t", "ʔ": "t", "əʊ": "oʊ", "ɒ": "ɑ", "a": "æ", "r": "ɹ", "ɫ": "l",
    "aj": "aɪ", "aw": "aʊ", "ej": "eɪ", "ow": "oʊ", "əw": "oʊ", "ɔj": "ɔɪ", "ʉ": "u", "c": "k",
    "ɟ": "ɡ", "ç": "h", "ɲ": "n", "ʎ": "l", "ɱ": "m",
}  # fmt: skip
SIBILANTS = ("s", "z", "ʃ", "ʒ", "tʃ", "dʒ")
VOICELESS = ("p", "t", "k", "f", "θ", "s", "ʃ", "tʃ")
VOWEL_ENDINGS: dict[str, Phones] = {
    "ing": ("ɪ", "ŋ"),
    "ian": ("i", "ə", "n"),
    "ism": ("ɪ", "z", "ə", "m"),
}
MIN_STEM_LENGTH = 4
# Consonant letters only, except for interjections.
NO_VOWEL = re.compile("(?![hm]+$|sh+$|ps+t$)[b-df-hj-np-tv-xz]{2,}")


class English(EspeakLanguage):
    def __init__(self, code: str, voice: Voice) -> None:
        verbalizer = EnglishVerbalizer("en", "english-readings.txt")
        super().__init__(code, voice, PhoneInventory(IPA_TO_ARPABET, PHONE_ALIASES), verbalizer)
        self._extra_variants = {
            word: assign_rank_costs(
                (tuple(form.split()) for form in forms), first_cost=0.3, step=0.3
            )
            for word, *forms in read_data_rows("english-forms.txt")
        }

    def generate_variants(self, wordform: str) -> Variants:
        variants = super().generate_variants(wordform)
        return select_best(variants + self._extra_variants.get(wordform, []))

    def find_base_forms(self, wordform: str, is_name: bool) -> Iterator[BaseForm]:
        if wordform.endswith("'s"):
            yield wordform[:-2], _append_s
        min_stem_length = MIN_STEM_LENGTH - is_name
        for ending, stem_endings, inflect in [
            ("s", ("",), _append_s),
            ("es", ("s", "x", "z", "h", "o"), _append_s),
            ("ed", ("",), _append_ed),
            ("d", ("e",), _append_ed),
        ]:
            stem = wordform.removesuffix(ending)
            if stem != wordform and len(stem) >= min_stem_length and stem.endswith(stem_endings):
                yield stem, inflect
        for ending, phones in VOWEL_ENDINGS.items():
            if len(stem := wordform.removesuffix(ending)) > MIN_STEM_LENGTH and stem != wordform:
                yield stem, partial(_append_ending, phones)

    def build_phone_parser(self, transcriptions: Sequence[str]) -> Callable[[str], Phones]:
        """Use IPA, unless ARPAbet matches more of the distinct symbols."""
        inventory = self._phone_inventory
        symbols = {symbol for text in transcriptions for symbol in text.split()}
        arpabet_count = sum(symbol in ARPABET_TO_IPA for symbol in symbols)
        ipa_count = sum(inventory.match_symbol(symbol) is not None for symbol in symbols)
        if arpabet_count > ipa_count:
            return partial(inventory.parse_phones, notation=ARPABET_TO_IPA)
        return inventory.parse_phones


def format_arpabet(phones: Phones) -> str:
    return " ".join(IPA_TO_ARPABET[phone] for phone in phones)


def _append_ending(ending: Phones, phones: Phones) -> list[Phones]:
    return [phones + ending]


def _append_s(phones: Phones) -> list[Phones]:
    if phones[-1] in SIBILANTS:
        return [(*phones, "ɪ", "z"), phones]
    return [(*phones, "s" if phones[-1] in VOICELESS else "z")]


def _append_ed(phones: Phones) -> list[Phones]:
    if phones[-1] in ("t", "d"):
        return [(*phones, "ɪ", "d")]
    return [(*phones, "t" if phones[-1] in VOICELESS else "d")]


class EnglishVerbalizer(Verbalizer):
    def is_unpronounceable(self, wordform: str) -> bool:
        return bool(NO_VOWEL.fullmatch(wordform))

    def verbalize_cardinal(self, value: int) -> Readings:
        readings = super().verbalize_cardinal(value)
        if value == 0:
            return [*readings, ("oh", 0.5)]
        for text, cost in list(readings):
            head, _, tail = text.rpartition("hundred " if "hundred " in text else "thousand ")
            if head and "hundred" not in tail:
                readings.append((f"{text.removesuffix(tail)}and {tail}", cost + 0.3))
        readings += [
            ("a" + text.removeprefix("one"), cost + 0.3)
            for text, cost in readings
            if text.startswith(("one hundred", "one thousand", "one million"))
        ]
        if 100 < value < 10_000 and value % 1000:
            # In digit pairs, like years, addresses and prices: "nineteen oh five", "three twenty".
            high, low = (self.verbalize_cardinal(part)[0][0] for part in divmod(value, 100))
            low = "hundred" if value % 100 == 0 else f"oh {low}" if value % 100 < 10 else low
            readings.append((f"{high} {low}", 1.0))
        return readings

    def verbalize_ordinal(self, value: int) -> Readings:
        readings = super().verbalize_ordinal(value)
        return readings + add_cost([(f"the {text}", cost) for text, cost in readings], 1.0)

    def verbalize_suffixed_number(self, digits: str, suffix: str) -> Readings:
        if suffix != "s":
            return super().verbalize_suffixed_number(digits, suffix)
        return [
            (text[:-1] + "ies" if text.endswith("y") else text + "s", cost)
            for text, cost in self.verbalize_cardinal(int(digits))
        ]
