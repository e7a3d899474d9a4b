"""Czech spelling to phone codes (see `alphabet`): the obligatory rules and the optional ones."""

import re
from functools import lru_cache

from lexicon.g2p.czech.alphabet import VOICED, VOICELESS, VOWELS
from lexicon.variants import Readings

# Separates a prefix from its stem. Letters on either side of it do not form a digraph.
MORPHEME_BOUNDARY = "'"

PALATALS = {"d": "ď", "t": "ť", "n": "ň"}
# Any other letter is its own code.
GRAPHEME_TO_CODES = {
    "ch": "X", "dz": "Z", "dž": "Ž", "qu": "kv", "q": "kv", "x": "ks", "w": "v", "ů": "ú",
    "au": "A", "eu": "E", "ou": "O", "ě": "je", "mě": "mňe", "y": "i", "ý": "í",
    **{hard + vowel: soft + vowel for hard, soft in PALATALS.items() for vowel in "ií"},
    **{hard + "ě": soft + "e" for hard, soft in PALATALS.items()},
    **{soft + "ě": soft + "e" for soft in "ďťňřšžčj"},
}  # fmt: skip
GRAPHEME = re.compile("|".join(sorted(GRAPHEME_TO_CODES, key=len, reverse=True)))
HIATUS = re.compile(f"([ií])(?=[{VOWELS}])")
OBSTRUENT = f"[{VOICED}{VOICELESS}]"
OBSTRUENT_CLUSTER = re.compile(f"(?:{OBSTRUENT}(?:'?{OBSTRUENT})+|[{VOICED}](?=#))#?")
GEMINATE = re.compile(f"([^{VOWELS}'])'?\\1|nň|t'?[cč]")
TO_VOICED = str.maketrans(VOICELESS, VOICED)
TO_VOICELESS = str.maketrans(VOICED, VOICELESS)

OPTIONAL_RULES = [
    (re.compile(pattern), replacement, cost)
    for pattern, replacement, cost in [
        ("ts", "c", 0.1),
        ("tš", "č", 0.1),
        ("dz", "Z", 0.7),
        ("dž", "Ž", 0.7),
        ("dď", "ď", 0.7),
        ("tť", "ť", 0.7),
        ("[mn](?=[fv])", "M", 0.7),
        ("n(?=[ťď])", "ň", 0.7),
        ("náct", "nást", 1.0),
    ]
]
ANY_OPTIONAL_RULE = re.compile("|".join(pattern.pattern for pattern, _, _ in OPTIONAL_RULES))
GEMINATE_COST = 1.0


def convert_graphemes(spelling: str) -> str:
    """Return the phone codes of a regular spelling, before any phonological rule."""
    return GRAPHEME.sub(_get_grapheme_codes, spelling)


def _get_grapheme_codes(match: re.Match[str]) -> str:
    return GRAPHEME_TO_CODES[match[0]]


def apply_phonology(codes: str) -> Readings:
    """Return the surface forms of `codes` as a word in isolation, as codes with their costs."""
    codes = OBSTRUENT_CLUSTER.sub(_assimilate_match, codes + "#")[:-1]
    if HIATUS.search(codes):
        codes = HIATUS.sub(r"\1j", codes)
    codes = codes.replace("nk", "Nk").replace("ng", "Ng")
    variants = [(codes.replace(MORPHEME_BOUNDARY, ""), 0.0)]
    if GEMINATE.search(codes):
        casual = GEMINATE.sub(lambda match: match[0][-1], codes).replace(MORPHEME_BOUNDARY, "")
        careful = GEMINATE.sub(_get_careful_form, codes).replace(MORPHEME_BOUNDARY, "")
        variants = [(casual, 0.0)] + [(careful, GEMINATE_COST)] * (careful != casual)
    if ANY_OPTIONAL_RULE.search(variants[0][0]):
        for pattern, replacement, rule_cost in OPTIONAL_RULES:
            variants += [
                (pattern.sub(replacement, variant), cost + rule_cost)
                for variant, cost in variants
                if pattern.search(variant)
            ]
    return variants


def _get_careful_form(match: re.Match[str]) -> str:
    """Return a geminate in careful speech: preserved at a morpheme boundary and in tc and tč."""
    return match[0] if MORPHEME_BOUNDARY in match[0] or match[0] in ("tc", "tč") else match[0][-1]


def _assimilate_match(match: re.Match[str]) -> str:
    return assimilate_voicing(match[0])


@lru_cache(maxsize=4096)
def assimilate_voicing(cluster: str) -> str:
    """Apply regressive voicing assimilation to obstruents. A final "#" is the end of the word."""
    voicing = None
    assimilated = ""
    for code in reversed(cluster):
        if code == "#":
            voicing = TO_VOICELESS
        elif voicing:
            code = code.translate(voicing)
        elif code not in "vř":
            voicing = TO_VOICED if code in VOICED else TO_VOICELESS if code in VOICELESS else None
        assimilated = code + assimilated
    return re.sub(f"(?<=[{VOICELESS}])ř", "Ř", assimilated)


def voice_final_obstruents(codes: str) -> str:
    prefix = codes.rstrip(VOICELESS)
    return prefix + codes[len(prefix) :].translate(TO_VOICED)
