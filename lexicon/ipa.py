"""IPA symbols: normalization, segmentation and phonetic distance."""

import unicodedata

import regex

Phones = tuple[str, ...]

# Height, backness and rounding, as on the IPA chart.
VOWELS: dict[str, tuple[float, float, float]] = {
    "i": (0, 0, 0), "y": (0, 0.3, 1), "ɨ": (0.3, 2, 0), "ʉ": (0, 2.3, 1), "ɯ": (0, 3.5, 0),
    "u": (0, 4, 1), "ɪ": (0.8, 0.5, 0), "ʏ": (0.8, 0.7, 1), "ʊ": (0.8, 3.5, 1), "e": (2, 0, 0),
    "ø": (2, 0.7, 1), "ɘ": (2, 2, 0), "ɵ": (2, 2.3, 1), "ɤ": (2, 3.5, 0), "o": (2.3, 4, 1),
    "ə": (3, 1.9, 0), "ɚ": (3.2, 2.2, 0.2), "ɛ": (3.5, 0.3, 0), "œ": (3.5, 1, 1),
    "ɜ": (3.7, 1.9, 0), "ɞ": (3.7, 2.3, 1), "ʌ": (4.4, 3, 0), "ɔ": (3.7, 4, 1),
    "æ": (4.9, 0.3, 0), "ɐ": (5, 2.2, 0), "a": (6, 2, 0), "ɶ": (6, 1, 1), "ɑ": (6, 3.3, 0),
    "ɒ": (5, 4, 1),
}  # fmt: skip

# Each cell of a manner has the place of articulation, from bilabial (0) to glottal (9), then the
# voiceless and the voiced symbol.
MANNERS = {
    "stop": "0pb 0·ɓ 3td 3·ɗ 4ʈɖ 5cɟ 5·ʄ 7kɡ 7·ɠ 8qɢ 9ʔ·",
    "fricative": "0ɸβ 1fv 2θð 3sz 4ʃʒ 4ʂʐ 4ɬɮ 5ɕʑ 6çʝ 6ɧ· 7xɣ 8χ· 8ħʕ 9hɦ",
    "nasal": "0·m 1·ɱ 3·n 4·ɳ 6·ɲ 7·ŋ 8·ɴ",
    "rhotic": "3·r 3·ɾ 3·ɹ 4·ɽ 4·ɻ 7·ʀ 7·ʁ",
    "lateral": "3·l 3·ɫ 3·ɺ 4·ɭ 6·ʎ 7·ʟ",
    "glide": "0ʍw 1·ʋ 5·ɥ 6·j 7·ɰ",
}
# Manner, place of articulation and voicing, by symbol.
CONSONANTS = {
    symbol: (manner, int(cell[0]), is_voiced)
    for manner, row in MANNERS.items()
    for cell in row.split()
    for is_voiced, symbol in enumerate(cell[1:])
    if symbol != "·"
}
# Pairs that are perceptually close, although their articulatory features differ.
CONFUSABLE_PAIRS = {
    frozenset(pair)
    for pair in ("wv", "ʋv", "βb", "ðd", "θt", "ɣɡ", "ʝj", "xh", "ɲn", "ŋn", "ʁr", "ʎl", "ʕʔ", "ct")
}

# Non-standard characters that users type or eSpeak prints, with their IPA equivalents.
TO_STANDARD_IPA = str.maketrans({
    "g": "ɡ", ":": "ː", "ʦ": "ts", "ʣ": "dz", "ʧ": "tʃ", "ʤ": "dʒ", "ʨ": "tɕ", "ʥ": "dʑ",
    "ᵻ": "ɪ", "ɝ": "ɚ", "ε": "ɛ", "ǝ": "ə", "Φ": "ɸ", "ʱ": "ʰ", "ᵐ": "m", "ⁿ": "n", "ᵑ": "ŋ",
})  # fmt: skip
# Length, aspiration, palatalization, labialization, pharyngealization, ejection, nasalization, and
# the two diacritics of Czech ř. Other diacritics, stress and tone do not distinguish phones.
MODIFIERS = "ːʰʲʷˤʼ\u0303\u031d\u030a"
BASE_SYMBOLS = "".join([*VOWELS, *CONSONANTS])
SEGMENT = regex.compile(f"(t[sʃɕʂ]|d[zʒʑʐ]|[{BASE_SYMBOLS}])([{MODIFIERS}]*)")
IGNORED_CHARACTER = regex.compile(f"[^{BASE_SYMBOLS}{MODIFIERS}]")
IPA_SYMBOL = regex.compile(rf"[ˈˌ]?[{BASE_SYMBOLS}][{BASE_SYMBOLS}\p{{M}}\p{{Lm}}˥-˩˞]*")
GLIDE_VOWEL_PAIRS = ({"w", "u"}, {"w", "ʊ"}, {"j", "i"}, {"j", "ɪ"})


def is_ipa(symbol: str) -> bool:
    decomposed = unicodedata.normalize("NFD", symbol.translate(TO_STANDARD_IPA))
    return bool(IPA_SYMBOL.fullmatch(decomposed))


def normalize_ipa(symbol: str) -> str:
    """Return `symbol` without stress, tone, tie bars or diacritics other than MODIFIERS."""
    decomposed = unicodedata.normalize("NFD", symbol.translate(TO_STANDARD_IPA))
    return IGNORED_CHARACTER.sub("", decomposed.replace("c\u0327", "ç"))


def split_ipa_segments(symbol: str) -> list[str]:
    """Split `symbol` into segments. An affricate is one segment; a diphthong is two."""
    return [match[0] for match in SEGMENT.finditer(normalize_ipa(symbol))]


def get_manner(phone: str) -> str:
    """Return the manner of articulation of a phone's first segment, or "" if it is no consonant."""
    return CONSONANTS.get(normalize_ipa(phone)[:1], ("",))[0]


def is_vowel(symbol: str) -> bool:
    return normalize_ipa(symbol)[:1] in VOWELS


def compute_phone_distance(first: str, second: str) -> float:
    """Return the distance of two segments: about 1 for similar ones, 10 or more across classes."""
    base_a, modifiers_a = SEGMENT.findall(first)[0]
    base_b, modifiers_b = SEGMENT.findall(second)[0]
    modifier_cost = sum(
        0.3 if modifier == "ː" else 0.6 for modifier in set(modifiers_a) ^ set(modifiers_b)
    )
    if base_a in VOWELS and base_b in VOWELS:
        feature_pairs = zip(VOWELS[base_a], VOWELS[base_b], strict=True)
        return modifier_cost + sum(abs(value_a - value_b) for value_a, value_b in feature_pairs)
    if base_a in VOWELS or base_b in VOWELS:
        return modifier_cost + (4 if {base_a, base_b} in GLIDE_VOWEL_PAIRS else 20)
    if {base_a, base_b} in CONFUSABLE_PAIRS:
        return modifier_cost + 0.85
    # An affricate is compared as its fricative, plus a cost for the closure.
    manner_a, place_a, voicing_a = CONSONANTS[base_a[-1]]
    manner_b, place_b, voicing_b = CONSONANTS[base_b[-1]]
    return float(
        modifier_cost
        + 0.1 * (base_a != base_b)
        + 4 * (manner_a != manner_b)
        + 0.8 * abs(place_a - place_b)
        + 1.5 * (voicing_a != voicing_b)
        + 1.2 * (len(base_a) != len(base_b))
    )
