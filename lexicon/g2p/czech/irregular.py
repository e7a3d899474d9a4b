"""Rewrites irregularly spelled Czech words, so that the rules pronounce them correctly."""

import re
from collections import defaultdict
from typing import NamedTuple

from lexicon.data_files import read_data_lines, read_data_rows
from lexicon.g2p.czech.rules import MORPHEME_BOUNDARY
from lexicon.variants import Readings

# For a stem's pronunciations other than the first.
ALTERNATIVE_STEM_COST = 1.0
# For the less likely reading of an ambiguous di, ti or ni.
ALTERNATIVE_SYLLABLE_COST = 1.5
# For the colloquial v before an initial o.
PROTHETIC_V_COST = 2.0
# Each ambiguous position doubles the number of spellings.
MAX_SPELLING_COUNT = 8

# In the patterns and the data files, "#" is a word boundary.
AMBIGUOUS_SYLLABLE = re.compile("[dtn][ií]")
TO_HARD_VOWEL = str.maketrans("ií", "yý")
LOANWORD_MARKER = re.compile(
    "[fgxwqó]|au|^#(?:[aeé]|i[mnrdlz]|h?yp|kon[stdz]|ko[mr][bpmr]|re[a-df-z]|de[a-df-jm-rt-z]"
    "|s[uy][bpnm]|tra[nm]|pre)|[iy][aeou]|eo|ea|oe|th|[^c]ck[^ýáéoyu]"
)
PREFIX = re.compile(
    "#(?:nej)?(?:ne|zne)?(?:od|pod|nad|před|roz|bez|ob(?=[bp])|půl(?=l)|dvoj|troj|nej)"
    "(?=[dtzžsšbplj])"
)


class _SyllableRule(NamedTuple):
    stem: str
    # The index of the ambiguous syllable in `stem`.
    offset: int
    # "soft", "hard" or "mostly hard".
    hardness: str


def _load_syllable_rules() -> dict[str, list[_SyllableRule]]:
    """Return the rules, longest stem first, keyed by up to three letters from their syllable."""
    rules_by_key = defaultdict(list)
    for hardness, cell in read_data_rows("czech-syllables.txt"):
        for stem in cell.split():
            for match in AMBIGUOUS_SYLLABLE.finditer(stem):
                offset = match.start()
                rule = _SyllableRule(stem, offset, hardness)
                rules_by_key[stem[offset : offset + 3]].append(rule)
    return {
        key: sorted(rules + rules_by_key.get(key[:2], []), key=lambda rule: -len(rule.stem))
        for key, rules in rules_by_key.items()
    }


def _load_stem_rewrites() -> dict[str, list[str]]:
    rewrites = {}
    for item in " ".join(read_data_lines("czech-stems.txt")).split():
        stem, _, alternatives = item.partition(">")
        letters = stem.strip("#")
        rewrites[stem] = [
            stem.replace(letters, spelling or letters) for spelling in alternatives.split("/")
        ]
    return rewrites


def _build_trie_pattern(stems: list[str]) -> str:
    """Return a pattern for the longest of `stems`, which branches by letter to fail early."""
    suffixes_by_letter = defaultdict(list)
    for stem in filter(None, stems):
        suffixes_by_letter[stem[0]].append(stem[1:])
    if not suffixes_by_letter:
        return ""
    pattern = "|".join(
        re.escape(letter) + _build_trie_pattern(suffixes)
        for letter, suffixes in suffixes_by_letter.items()
    )
    return f"(?:{pattern})?" if "" in stems else f"(?:{pattern})"


SYLLABLE_RULES = _load_syllable_rules()
STEM_REWRITES = _load_stem_rewrites()
IRREGULAR_STEM = re.compile(_build_trie_pattern(list(STEM_REWRITES)))


def generate_regular_spellings(word: str) -> Readings:
    """Return a regular spelling of `word` for each of its pronunciations, with its cost."""
    word = f"#{word}#"
    stems = [(*match.span(), STEM_REWRITES[match[0]]) for match in IRREGULAR_STEM.finditer(word)]
    if prefix := PREFIX.match(word):
        stems = sorted([*stems, (prefix.end(), prefix.end(), [MORPHEME_BOUNDARY])])
    spellings = []
    for text, stem_cost in _expand_substitutions(word, stems, ALTERNATIVE_STEM_COST):
        syllables = [
            (match.start() + 1, match.end(), vowels)
            for match in AMBIGUOUS_SYLLABLE.finditer(text)
            if (vowels := _get_vowel_spellings(text, match.start()))
        ]
        for spelling, cost in _expand_substitutions(text, syllables, ALTERNATIVE_SYLLABLE_COST):
            spellings.append((spelling[1:-1], stem_cost + cost))
    if word[1] == "o":
        spellings += [("v" + spelling, cost + PROTHETIC_V_COST) for spelling, cost in spellings]
    return spellings


def _get_vowel_spellings(word: str, index: int) -> list[str] | None:
    """Return the spellings of the vowel of the di, ti or ni at `index`, or None if it is soft."""
    soft = word[index + 1]
    hard = soft.translate(TO_HARD_VOWEL)
    key = word[index : index + 3]
    for stem, offset, hardness in SYLLABLE_RULES.get(key) or SYLLABLE_RULES.get(key[:2], []):
        if offset <= index and word.startswith(stem, index - offset):
            return {"soft": None, "hard": [hard], "mostly hard": [hard, soft]}[hardness]
    if soft == "í":
        return None
    return [hard, soft] if LOANWORD_MARKER.search(word) else [soft, hard]


def _expand_substitutions(
    word: str, substitutions: list[tuple[int, int, list[str]]], alternative_cost: float
) -> Readings:
    """Return `word` with each combination of replacements.

    Each of `substitutions` is (start, end, replacements). One that overlaps an earlier one is
    skipped. Every replacement except the first adds `alternative_cost`.
    """
    if not substitutions:
        return [(word, 0.0)]
    prefixes = [("", 0.0)]
    offset = 0
    for start, end, replacements in substitutions:
        if start >= offset:
            prefixes = [
                (prefix + word[offset:start] + replacement, cost + alternative_cost * (rank > 0))
                for rank, replacement in enumerate(replacements)
                for prefix, cost in prefixes
            ][:MAX_SPELLING_COUNT]
            offset = end
    return [(prefix + word[offset:], cost) for prefix, cost in prefixes]
