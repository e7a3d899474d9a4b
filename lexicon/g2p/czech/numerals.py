"""Verbalization of Czech numbers, in all grammatical cases and genders."""

import re

from lexicon.variants import (
    Readings,
    add_cost,
    assign_rank_costs,
    concatenate_readings,
    select_best,
)
from lexicon.verbalization import MAX_READING_COUNT, Verbalizer

NOMINATIVE_FORMS = {
    0: "nula", 1: "jedna", 2: "dva", 3: "tři", 4: "čtyři", 5: "pět", 6: "šest", 7: "sedm",
    8: "osm", 9: "devět", 10: "deset", 11: "jedenáct", 12: "dvanáct", 13: "třináct", 14: "čtrnáct",
    15: "patnáct", 16: "šestnáct", 17: "sedmnáct", 18: "osmnáct", 19: "devatenáct", 20: "dvacet",
    30: "třicet", 40: "čtyřicet", 50: "padesát", 60: "šedesát", 70: "sedmdesát", 80: "osmdesát",
    90: "devadesát",
}  # fmt: skip
ORDINAL_STEMS = NOMINATIVE_FORMS | {
    0: "nult", 1: "prvn", 2: "druh", 3: "třet", 4: "čtvrt", 5: "pát", 9: "devát", 10: "desát",
    20: "dvacát", 30: "třicát", 40: "čtyřicát", 100: "st", 200: "dvoust", 300: "tříst",
    400: "čtyřst", 500: "pětist", 600: "šestist", 700: "sedmist", 800: "osmist", 900: "devítist",
    1000: "tisíc", 2000: "dvoutisíc", 1_000_000: "miliont",
}  # fmt: skip
SOFT_ORDINALS = (1, 3, 1000, 2000)
# Pairs of hard and soft endings, the most frequent first.
ORDINAL_ENDINGS = [
    ("ého", "ího"), ("ý", "í"), ("é", "í"), ("ém", "ím"), ("á", "í"), ("ých", "ích"), ("ou", "í"),
    ("ým", "ím"), ("ému", "ímu"), ("ými", "ími"), ("í", "í"),
]  # fmt: skip

# A `case` is an index into: nominative, genitive, locative, instrumental, dative.
NOMINATIVE, GENITIVE = 0, 1
CASE_COSTS = (0.0, 1.0, 1.5, 2.0, 2.5)
# The forms in each case. A slash separates alternatives.
DECLENSIONS = {
    0: "nula nuly nule nulou nule",
    1: "jedna/jeden/jedno/jednu jednoho/jedné jednom jedním/jednou jednomu",
    2: "dva/dvě dvou dvou dvěma dvěma",
    3: "tři tří/třech třech třemi/třema třem",
    4: "čtyři čtyř/čtyřech čtyřech čtyřmi/čtyřma čtyřem",
    9: "devět devíti devíti devíti devíti",
    10: "deset deseti/desíti deseti deseti deseti",
}
# The five singular cases, the five plural cases, and the nominative after five or more.
SCALE_DECLENSIONS = {
    1_000_000_000: "miliarda miliardy miliardě miliardou miliardě"
    " miliardy miliard miliardách miliardami miliardám miliard",
    1_000_000: "milion milionu milionu milionem milionu"
    " miliony milionů milionech miliony milionům milionů",
    1000: "tisíc tisíce tisíci tisícem tisíci tisíce tisíc tisících tisíci tisícům tisíc",
    100: "sto sta/sto stu/sto stem/sto stu/sto sta set stech sty stům set",
}
LETTER_NAMES = {
    **{letter: letter + "é" for letter in "bcčdďgjptťv"},
    **{letter: "e" + letter for letter in "flmnňrřsš"},
    "a": "á", "e": "é", "h": "há", "i": "í", "k": "ká", "o": "ó", "q": "kvé", "u": "ú", "w": "vé",
    "x": "iks", "y": "ypsilon", "z": "zet", "ž": "žet",
}  # fmt: skip
# No vowel and no syllabic l or r, except for prepositions and interjections.
NO_SYLLABLE = re.compile("(?![ksvz]$|[hm]{2,}$|p[sš]+t$|š{2,}$|.+[lr].)[b-df-hj-np-tv-xzčďňřšťž]+")


class CzechVerbalizer(Verbalizer):
    def is_unpronounceable(self, wordform: str) -> bool:
        return bool(NO_SYLLABLE.fullmatch(wordform))

    def spell_letters(self, letters: str) -> str:
        return " ".join(LETTER_NAMES.get(letter, letter) for letter in letters)

    def verbalize_cardinal(self, value: int) -> Readings:
        readings = []
        if 1100 <= value < 2000:
            year_in_century = _decline_cardinal(value % 100, NOMINATIVE, omit_zero=True)
            readings += concatenate_readings([_verbalize_century(value), year_in_century], 6)
        for case, cost in enumerate(CASE_COSTS):
            readings += add_cost(_decline_cardinal(value, case), cost + 0.3 * bool(readings))
        return select_best(readings, MAX_READING_COUNT)

    def verbalize_ordinal(self, value: int) -> Readings:
        # The hundreds and thousands before the last part usually remain cardinals.
        last_part = value % 100 or value % 1000 or value
        if last_part not in ORDINAL_STEMS and last_part > 100:
            return []
        heads = _decline_cardinal(value - last_part, NOMINATIVE, omit_zero=True)[:1]
        if 1100 < value < 2000 and last_part < 100:
            heads = _verbalize_century(value) + add_cost(heads, 0.5)
        tails = [
            (text, cost + ending_cost)
            for endings, ending_cost in assign_rank_costs(ORDINAL_ENDINGS, first_cost=0.2, step=0.2)
            for text, cost in _decline_ordinal(last_part, *endings)
        ]
        best_tails = select_best(tails, MAX_READING_COUNT)
        return concatenate_readings([heads, best_tails], MAX_READING_COUNT)

    def verbalize_suffixed_number(self, digits: str, suffix: str) -> Readings:
        """Handle 20ti, 5tý, and compounds such as 5letý, whose number is in the genitive."""
        value = int(digits)
        forms = self.verbalize_cardinal(value) + self.verbalize_ordinal(value)
        if inflected := [(text, cost) for text, cost in forms if text.endswith(suffix)]:
            return inflected
        if len(suffix) < 4 or suffix == "krát":
            return []
        stems = [("jedno", 0.0)] if value == 1 else _decline_cardinal(value, GENITIVE)
        return [(f"{text} {suffix}", cost) for text, cost in stems]

    def verbalize_decimal_point(self) -> Readings:
        return assign_rank_costs(["celá", "celé", "celých", "", "čárka"], step=0.3)


def _verbalize_century(year: int) -> Readings:
    """Return the hundreds of `year`, as in devatenáct set."""
    return [(f"{NOMINATIVE_FORMS[year // 100]} set", 0.0)]


def _decline_cardinal(value: int, case: int, omit_zero: bool = False) -> Readings:
    if value == 0 and omit_zero:
        return [("", 0.0)]
    for scale, declension in SCALE_DECLENSIONS.items():
        if value >= scale:
            count, remainder = divmod(value, scale)
            head = _decline_scale(count, scale, declension.split(), case)
            tail = _decline_cardinal(remainder, case, omit_zero=True)
            return concatenate_readings([head, tail], 6)
    if value in DECLENSIONS:
        return assign_rank_costs(DECLENSIONS[value].split()[case].split("/"), step=0.3)
    if value in NOMINATIVE_FORMS:
        return [(NOMINATIVE_FORMS[value] + "i" * (case != NOMINATIVE), 0.0)]
    tens, units = _decline_cardinal(value // 10 * 10, case), _decline_cardinal(value % 10, case)
    return [*concatenate_readings([tens, units], 4), (_format_units_first(value, tens[0][0]), 0.7)]


def _decline_scale(count: int, scale: int, forms: list[str], case: int) -> Readings:
    """Return the readings of `count` hundreds, thousands, millions or billions."""
    if count == 1:
        return assign_rank_costs(forms[case].split("/"), step=0.3)
    is_nominative_two = count == 2 and case == NOMINATIVE
    if is_nominative_two and scale in (100, 10**9):
        return [("dvě stě" if scale == 100 else "dvě miliardy", 0.0)]
    noun = forms[-1] if case == NOMINATIVE and count > 4 else forms[len(CASE_COSTS) + case]
    count_readings = [("dva", 0.0)] if is_nominative_two else _decline_cardinal(count, case)
    return [(f"{text} {noun}", cost) for text, cost in count_readings]


def _format_units_first(value: int, tens: str) -> str:
    """Return the form with the units before the tens, as in pětačtyřicet."""
    return f"{'jedn' if value % 10 == 1 else NOMINATIVE_FORMS[value % 10]}a{tens}"


def _decline_ordinal(value: int, hard_ending: str, soft_ending: str) -> Readings:
    if value in ORDINAL_STEMS:
        ending = soft_ending if value in SOFT_ORDINALS else hard_ending
        return [(ORDINAL_STEMS[value] + ending, 0.0)]
    tens, units = (
        _decline_ordinal(part, hard_ending, soft_ending)[0][0]
        for part in (value // 10 * 10, value % 10)
    )
    return [(f"{tens} {units}", 0.0), (_format_units_first(value, tens), 0.7)]
