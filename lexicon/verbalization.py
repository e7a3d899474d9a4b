"""Expansion of numbers, abbreviations and symbols into candidate readings. Alignment picks one."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import regex

from lexicon.data_files import read_data_rows
from lexicon.variants import (
    Readings,
    add_cost,
    assign_rank_costs,
    concatenate_readings,
    select_best,
)
from timedtext.tokenizer import to_wordform

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

MAX_READING_COUNT = 48
# A longer number is read only digit by digit.
MAX_DIGIT_COUNT = 12
MAX_INITIALISM_LENGTH = 6
# The number of numbers, words and symbols in one token.
MAX_COMPONENT_COUNT = 16
SPELLING_COST = 1.0
DIGIT_BY_DIGIT_COST = 3.0
# For an ordinal reading of what is written as a cardinal, and vice versa.
UNMARKED_COST = 2.5

COMPONENT = regex.compile(r"(?P<number>[0-9]+)|(?P<word>\p{L}[\p{L}\p{M}']*)|.", regex.DOTALL)
GROUPED_DIGITS = regex.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[,.']\d{3})+(?!\d)")
SUFFIXED_NUMBER = regex.compile(rf"([0-9]{{1,{MAX_DIGIT_COUNT}}})[-']?(\p{{L}}+)")
CURRENCY_PREFIX = regex.compile(r"^(\p{Sc})([\d.,]+)$")
# "$20.50", "20.50€", "$6.5b" and "$2.5million", with any digit grouping removed.
AMOUNT_NUMBER = r"(?P<whole>[0-9]{1,12})(?:[.,](?P<fraction>[0-9]{1,3}))?(?P<scale>\p{L}*)"
AMOUNT = regex.compile(
    rf"(?P<currency>\p{{Sc}}){AMOUNT_NUMBER}|{AMOUNT_NUMBER}(?P<currency>\p{{Sc}})"
)
FULL_HOUR = regex.compile(r"([01]?[0-9]|2[0-4])(?::00|\.00(?=[ap]))([ap]\.?m)?")
# Keys in a language's expansions: "¤bn" is a scale, and "$¢" is the minor unit of "$".
SCALE_KEY, MINOR_UNIT_KEY, FULL_HOUR_KEY = "¤{}", "{}¢", ":00"
WORD_SEPARATOR = regex.compile(r"[\s\p{P}\u200b--']+", regex.V1)
WRITTEN_OUT_TEXT = regex.compile(r"\p{L}[\p{L}\p{M} '\u200c\u200d·-]*")
MINUS_SIGN = "−"
# Language codes under which Unicode's rule-based number formats (RBNF) are filed.
RBNF_CODES = {"cmn": "zh", "hak": "zh", "tl": "fil", "hyw": "hy"}


def is_written_out(text: str) -> bool:
    """Return whether `text` consists of words, with no digit or symbol to verbalize."""
    return bool(WRITTEN_OUT_TEXT.fullmatch(text))


class Verbalizer:
    """Expands numbers with Unicode's rules, and other tokens with an optional data file.

    Anything that it cannot expand is returned unchanged, for eSpeak to pronounce.
    """

    def __init__(self, code: str, expansions_filename: str = "") -> None:
        self._code = code
        rows = read_data_rows(expansions_filename) if expansions_filename else []
        # The spoken forms of each abbreviation, unit and symbol, the likeliest first.
        self.expansions: Mapping[str, list[str]] = {
            written_form: spoken_forms
            for written_forms, *spoken_forms in rows
            for written_form in written_forms.split()
        }

    def verbalize_token(self, occurrence: str, detect_initialisms: bool = True) -> Readings:
        """Return the readings of `occurrence`, best first. An ordinary word has none.

        With `detect_initialisms`, an upper-case token may be an initialism or a Roman numeral.
        """
        wordform = to_wordform(occurrence)
        has_period = f"{wordform}." in occurrence.lower()
        readings = assign_rank_costs(self.expansions.get(wordform, []))
        if has_period:
            readings += assign_rank_costs(
                self.expansions.get(f"{wordform}.", []), first_cost=SPELLING_COST
            )
        if not is_written_out(wordform):
            mixed_readings = self._verbalize_mixed_token(wordform, is_ordinal=has_period)
            readings += add_cost(mixed_readings, UNMARKED_COST * bool(readings))
        elif self.is_unpronounceable(wordform):
            readings.append((self.spell_letters(wordform), SPELLING_COST))
        if detect_initialisms and occurrence.isupper() and wordform.isalpha():
            readings += self._verbalize_capitals(wordform, has_period)
        return select_best(readings, MAX_READING_COUNT)

    def _verbalize_capitals(self, letters: str, has_period: bool) -> Readings:
        readings = []
        if len(letters) <= MAX_INITIALISM_LENGTH:
            readings.append((self.spell_letters(letters), 0.0))
        if (value := _parse_roman_numeral(letters)) and (has_period or len(letters) > 1):
            readings += self.verbalize_number(str(value), is_ordinal=True)
        # A single capital is usually a word at the start of a sentence.
        return add_cost(readings, SPELLING_COST if len(letters) > 1 else UNMARKED_COST)

    def is_unpronounceable(self, wordform: str) -> bool:
        """Return whether `wordform` forms no syllable, so that it is probably spelled out."""
        return False

    def spell_letters(self, letters: str) -> str:
        return " ".join(letters)

    def verbalize_number(self, digits: str, is_ordinal: bool = False) -> Readings:
        """Return the cardinal, ordinal and digit-by-digit readings of `digits`.

        `is_ordinal` only lowers the ordinals' cost, since a period may just end the sentence.
        """
        digit_by_digit = " ".join(self.verbalize_cardinal(int(digit))[0][0] for digit in digits)
        if len(digits) > MAX_DIGIT_COUNT:
            return [(digit_by_digit, 0.0)]
        value = int(digits)
        cardinal_cost = 0.5 if is_ordinal and value < 100 else 0.0
        readings = add_cost(self.verbalize_cardinal(value), cardinal_cost)
        readings += add_cost(self.verbalize_ordinal(value), 0.0 if is_ordinal else UNMARKED_COST)
        if digits.startswith("0"):
            return [(digit_by_digit, 0.0), *add_cost(readings, 0.5)]
        return [*readings, (digit_by_digit, DIGIT_BY_DIGIT_COST)]

    def verbalize_cardinal(self, value: int) -> Readings:
        years = self._format_with_rbnf(value, "YEAR") if 1000 < value < 2100 else []
        texts = [*years, *self._format_with_rbnf(value, "CARDINAL")]
        return assign_rank_costs(texts or [str(value)], step=0.3)

    def verbalize_ordinal(self, value: int) -> Readings:
        return assign_rank_costs(self._format_with_rbnf(value, "ORDINAL"), first_cost=0.2, step=0.3)

    def verbalize_suffixed_number(self, digits: str, suffix: str) -> Readings:
        """Return the readings of a number whose `suffix` only marks inflection: 1st, 2e, 3º."""
        if len(suffix) > 3:
            return []
        ordinals = self.verbalize_ordinal(int(digits))
        return [(text, cost) for text, cost in ordinals if text.endswith(suffix)]

    def verbalize_decimal_point(self) -> Readings:
        for text in self._format_with_rbnf(1.5, "CARDINAL"):
            if len(words := text.split()) == 3:
                return [(words[1], 0.0), ("", 1.0)]
        return [("", 0.0)]

    def _verbalize_mixed_token(self, wordform: str, is_ordinal: bool) -> Readings:
        """Return the readings of a token that contains digits or symbols."""
        text = "".join(str(unicodedata.decimal(char, char)) for char in wordform)
        if len(COMPONENT.findall(text)) > MAX_COMPONENT_COUNT:
            return []
        idiomatic_readings = self._verbalize_amount(text) or self._verbalize_full_hour(text)
        text = CURRENCY_PREFIX.sub(r"\2\1", text)
        ungrouped = _remove_grouping(text)
        components = self._verbalize_components(ungrouped, is_ordinal)
        readings = concatenate_readings(components, MAX_READING_COUNT)
        if ungrouped != text:
            components = self._verbalize_components(text, is_ordinal)
            readings += add_cost(concatenate_readings(components, MAX_READING_COUNT), 1.0)
        if match := SUFFIXED_NUMBER.fullmatch(ungrouped):
            suffix = unicodedata.normalize("NFKC", match[2])
            inflected = self.verbalize_suffixed_number(match[1], suffix)
            readings = inflected + add_cost(readings, UNMARKED_COST * bool(inflected))
        return idiomatic_readings + add_cost(readings, SPELLING_COST * bool(idiomatic_readings))

    def join_scaled_amounts(self, occurrences: Iterable[str]) -> list[str]:
        """Make "$2.5 million" one occurrence, because its currency is spoken last."""
        joined: list[str] = []
        for occurrence in occurrences:
            is_scale = SCALE_KEY.format(to_wordform(occurrence)) in self.expansions
            is_after_number = is_scale and joined and joined[-1][-1].isdigit()
            if is_after_number and CURRENCY_PREFIX.match(to_wordform(joined[-1])):
                joined[-1] += occurrence
            else:
                joined.append(occurrence)
        return joined

    def _verbalize_amount(self, text: str) -> Readings:
        """Return the readings of money with a scale or minor units, if the language has any."""
        # In "$1.250b", the period is a decimal point.
        is_scaled_decimal = text[-1:].isalpha() and text.count(".") == 1 and "," not in text
        if not (match := AMOUNT.fullmatch(text if is_scaled_decimal else _remove_grouping(text))):
            return []
        whole, fraction = self.verbalize_cardinal(int(match["whole"])), match["fraction"] or ""
        currency = assign_rank_costs(self.expansions.get(match["currency"], []))
        minor_units = self.expansions.get(MINOR_UNIT_KEY.format(match["currency"]), [])
        if match["scale"]:
            scale = assign_rank_costs(self.expansions.get(SCALE_KEY.format(match["scale"]), []))
            point = self.verbalize_decimal_point()[:1] if fraction else [("", 0.0)]
            digits = [self.verbalize_cardinal(int(digit)) for digit in fraction]
            patterns = [[whole, point, *digits, scale, [*currency, ("", UNMARKED_COST)]]]
        elif len(fraction) == 2 and minor_units:
            minor = self.verbalize_cardinal(int(fraction))
            minor_unit = assign_rank_costs(minor_units)
            conjunction = assign_rank_costs([*self.expansions.get("&", []), ""])
            if fraction == "00":
                patterns = [[whole, currency]]
            elif not int(match["whole"]):
                patterns = [[minor, minor_unit]]
            else:
                patterns = [
                    [whole, currency, conjunction, minor, minor_unit],
                    [whole, currency, minor],
                    [whole, self.verbalize_number(fraction)[:1]],
                ]
        else:
            return []
        return [
            reading
            for parts in patterns
            for reading in concatenate_readings(parts, MAX_READING_COUNT)
        ]

    def _verbalize_full_hour(self, text: str) -> Readings:
        """Return the readings of "8:00", if the language has any."""
        if not (match := FULL_HOUR.fullmatch(text)):
            return []
        suffixes = assign_rank_costs(self.expansions.get(FULL_HOUR_KEY, []))
        parts = [self.verbalize_cardinal(int(match[1])), suffixes]
        parts += [self._verbalize_letters(match[2].replace(".", ""))] if match[2] else []
        return concatenate_readings(parts, MAX_READING_COUNT)

    def _verbalize_components(self, text: str, is_ordinal: bool) -> Iterator[Readings]:
        """Yield the readings of each number, word and symbol in `text`."""
        for match in COMPONENT.finditer(text):
            prefix, component, suffix = text[: match.start()], match[0], text[match.end() :]
            if match["number"]:
                # The day and the month of a date are ordinals.
                is_date = text.count(".") + is_ordinal > 1 and len(component) < 3
                yield self.verbalize_number(component, is_date or (is_ordinal and not suffix))
            elif match["word"]:
                yield self._verbalize_letters(component)
            elif component in ",." and prefix[-1:].isdigit() and suffix[:1].isdigit():
                yield self.verbalize_decimal_point() if text.count(component) == 1 else [("", 0.0)]
            elif component == "-" and not prefix:
                yield assign_rank_costs([*self.expansions.get(MINUS_SIGN, []), ""])
            else:
                yield self._verbalize_symbol(component)

    def _verbalize_letters(self, letters: str) -> Readings:
        # A unit needs no period next to its number.
        texts = list(self.expansions.get(letters) or self.expansions.get(f"{letters}.", []))
        if len(letters) > 1 and not self.is_unpronounceable(letters):
            texts.append(letters)
        if len(letters) <= 3:
            texts.append(self.spell_letters(letters))
        return assign_rank_costs(texts or [letters])

    def _verbalize_symbol(self, symbol: str) -> Readings:
        spoken_forms = self.expansions.get(symbol, [])
        if to_wordform(symbol):
            return assign_rank_costs(spoken_forms or [symbol])
        return assign_rank_costs(["", *spoken_forms])

    @cached_property
    def _rbnf_engines(self) -> list[RbnfEngine]:
        """The region's number rules, which may be incomplete, and then the language's."""
        # Imported lazily: it is slow to import, and most words do not need it.
        from unicode_rbnf import RbnfEngine

        base_code = self._code.partition("-")[0]
        codes = dict.fromkeys((self._code.replace("-", "_"), RBNF_CODES.get(base_code, base_code)))
        supported_codes = RbnfEngine.get_supported_languages()
        return [RbnfEngine.for_language(code) for code in codes if code in supported_codes]

    def _format_with_rbnf(self, value: float, purpose: str) -> list[str]:
        """Return `value` in words. `purpose` is the name of a `FormatPurpose` member."""
        from unicode_rbnf.engine import FormatPurpose, RbnfError

        for engine in self._rbnf_engines:
            # Not every language has rules for every purpose and magnitude.
            with suppress(RbnfError, ValueError, RecursionError):
                result = engine.format_number(value, FormatPurpose[purpose])
                texts = dict.fromkeys((result.text, *result.text_by_ruleset.values()))
                normalized = (WORD_SEPARATOR.sub(" ", text.replace("’", "'")) for text in texts)
                return [text for text in normalized if is_written_out(text)]
        return []


def _remove_grouping(text: str) -> str:
    return GROUPED_DIGITS.sub(lambda match: regex.sub(r"\D", "", match[0]), text)


def _parse_roman_numeral(letters: str) -> int:
    """Return the value of a Roman numeral up to 39, enough for monarchs and centuries, or 0."""
    unit_numerals = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
    units = letters.lstrip("x")
    tens = len(letters) - len(units)
    return 10 * tens + unit_numerals.index(units) if units in unit_numerals and tens < 4 else 0
