"""A collection's lexicon: custom entries combined with the variants that its languages generate."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from lexicon.base import MAX_WORD_LENGTH, Language
from lexicon.ipa import Phones
from lexicon.variants import MAX_VARIANT_COUNT, Variants, concatenate_variants, select_best
from lexicon.verbalization import MAX_READING_COUNT, is_written_out
from timedtext.tokenizer import is_wildcard, to_wordform

# Less than MAX_VARIANT_COUNT, so that generated variants are always included.
MAX_CUSTOM_VARIANT_COUNT = 8
INHERITED_COST = 0.2
# Added to the generated variants of a word that has a custom entry.
OVERRIDDEN_COST = 0.5
MIXED_LANGUAGE_COST = 1.5
# For pronouncing an abbreviation as an ordinary word.
ABBREVIATION_COST = 1.5
# For a variant that is restricted to the phones of a letter table's related language.
SUBSTITUTION_COST = 1.0
MAX_VARIANT_COST = 6.0
# A sentence ends with a pause, which blocks cross-word effects.
SENTENCE_TERMINATORS = (".", "!", "?", "…")


@dataclass(frozen=True, slots=True)
class Entry:
    """A custom pronunciation. `spoken` is the spoken form of a number or an abbreviation."""

    id: int
    wordform: str
    phones: Phones
    spoken: str = ""


@dataclass(frozen=True, slots=True)
class Pronunciation:
    phones: Phones
    spoken: str = ""
    # The negative log prior, relative to the word's best pronunciation.
    cost: float = 0.0
    # The entry that it derives from, directly or by inflection.
    entry_id: int | None = None
    # It is another language's pronunciation, or one that a user respelled.
    is_irregular: bool = field(default=False, compare=False)
    # Not empty if `phones` is only an acoustic substitute for these: see `Language.get_substitute`.
    original_phones: Phones = ()

    @property
    def stored_phones(self) -> Phones:
        """The phones that a word gets if alignment selects this variant."""
        return self.original_phones or self.phones

    @property
    def follows_spelling(self) -> bool:
        return self.entry_id is None and not self.spoken and not self.is_irregular


class _GeneratedVariant(NamedTuple):
    phones: Phones
    spoken: str
    cost: float
    original_phones: Phones


class Lexicon:
    def __init__(
        self,
        language: Language,
        mixed: Sequence[Language] = (),
        entries: Iterable[Entry] = (),
        retired: Iterable[Entry] = (),
    ) -> None:
        """Combine `language` with the `mixed` languages that its speakers switch into.

        A pronunciation in `retired` is neither generated nor inherited, unless the word has no
        other.
        """
        self.language = language
        self.mixed_languages = tuple(mixed)
        self._entries = ChainMap(_group_by_wordform(entries))
        self._retired = _group_by_wordform(retired)

    def with_entries(self, extra: Iterable[Entry], retired: Iterable[Entry] = ()) -> Lexicon:
        """Return a lexicon with `extra` entries, which shares this one's without modifying them.

        Entries in `retired` are removed from the result, and act as the constructor's `retired` do.
        """
        added, removed = _group_by_wordform(extra), _group_by_wordform(retired)
        overlay = {
            wordform: [
                entry
                for entry in (*self._entries.get(wordform, []), *added.get(wordform, []))
                if entry not in removed.get(wordform, [])
            ]
            for wordform in added | removed
        }
        extended = copy(self)
        extended._entries = self._entries.new_child(overlay)
        extended._retired = self._retired | {
            wordform: self._retired.get(wordform, []) + entries
            for wordform, entries in removed.items()
        }
        return extended

    @property
    def wordforms(self) -> Iterable[str]:
        """The wordforms that have a custom entry."""
        return [wordform for wordform, entries in self._entries.items() if entries]

    def pronounce(self, occurrences: Sequence[str]) -> list[list[Pronunciation]]:
        """Return the variants of each of these consecutive words, best first.

        A word with no variants aligns as a wildcard.
        """
        # In a text that is entirely upper case, capitals do not indicate an initialism.
        text = "".join(occurrences)
        detect_initialisms = text != text.upper() or sum(map(str.isupper, occurrences)) < 3
        variants = [self._pronounce_isolated(word, detect_initialisms) for word in occurrences]
        # Iterate backward, since a word's last phone depends on the next word's first phone.
        for index in reversed(range(len(variants) - 1)):
            occurrence, next_occurrence = occurrences[index : index + 2]
            if variants[index + 1] and not occurrence.endswith(SENTENCE_TERMINATORS):
                variants[index] = self._apply_sandhi(
                    occurrence, variants[index], next_occurrence, variants[index + 1][0].phones
                )
        return variants

    def get_phone_variants(self, occurrence: str, include_substitutes: bool = True) -> list[Phones]:
        """Return the phones of each variant of one word in isolation, best first."""
        # A fast path for an ordinary word in a lexicon with no customization.
        is_default = not (self.mixed_languages or self._retired or any(self._entries.maps))
        verbalizer = self.language.verbalizer
        if is_default and occurrence.isalpha() and not verbalizer.verbalize_token(occurrence):
            generated = self.language.generate_variants(to_wordform(occurrence))
            return [
                phones
                for phones, _, original_phones in _add_substitutes(self.language, generated)
                if include_substitutes or not original_phones
            ]
        return [
            variant.phones
            for variant in self._pronounce_isolated(occurrence, detect_initialisms=True)
            if include_substitutes or not variant.original_phones
        ]

    def pronounce_respelling(self, occurrence: str, respelling: str) -> list[Pronunciation]:
        """Return the variants for a user's answer to "How is it pronounced?", best first."""
        phone_variants = self.language.read_respelling(respelling)
        has_readings = bool(self.language.verbalizer.verbalize_token(occurrence))
        spoken = " ".join(respelling.split()) if has_readings else ""
        return self._add_custom_substitutes(
            [
                Pronunciation(phones, spoken, 0.3 * rank, is_irregular=True)
                for rank, phones in enumerate(phone_variants)
            ]
        )

    def _add_custom_substitutes(self, variants: list[Pronunciation]) -> list[Pronunciation]:
        return variants + [
            replace(
                variant,
                phones=substitute,
                cost=variant.cost + SUBSTITUTION_COST,
                original_phones=variant.phones,
            )
            for variant in variants
            if (substitute := self.language.get_substitute(variant.phones)) != variant.phones
        ]

    def _pronounce_isolated(self, occurrence: str, detect_initialisms: bool) -> list[Pronunciation]:
        wordform = to_wordform(occurrence)
        if is_wildcard(occurrence) or len(wordform) > MAX_WORD_LENGTH:
            return []
        generated = _rank_pronunciations(
            self._generate_pronunciations(occurrence, wordform, detect_initialisms)
        )
        exact = self._get_exact_pronunciations(wordform)
        # A variant that is generated anyway is not attributed to another word's entry.
        generated_phones = {variant.phones for variant in generated}
        is_name = occurrence != occurrence.lower()
        inherited = [
            variant
            for variant in self._inherit_pronunciations(wordform, is_name)
            if variant.phones not in generated_phones
        ]
        if retired_phones := {entry.phones for entry in self._retired.get(wordform, [])}:
            inherited = [variant for variant in inherited if variant.phones not in retired_phones]
            remaining = [
                variant for variant in generated if variant.stored_phones not in retired_phones
            ]
            if remaining or exact or inherited:
                generated = _rank_pronunciations(remaining)
        if custom := _rank_pronunciations(exact + inherited)[:MAX_CUSTOM_VARIANT_COUNT]:
            overridden = [
                replace(variant, cost=variant.cost + OVERRIDDEN_COST) for variant in generated
            ]
            return _rank_pronunciations(self._add_custom_substitutes(custom) + overridden)
        return generated

    def _generate_pronunciations(
        self, occurrence: str, wordform: str, detect_initialisms: bool
    ) -> Iterator[Pronunciation]:
        main_language = self.language
        has_digits = any(map(str.isdecimal, wordform))
        number_languages = main_language.number_languages if has_digits else ()
        for language in (main_language, *self.mixed_languages, *number_languages):
            variants = _generate_variants(language, occurrence, wordform, detect_initialisms)
            if self.mixed_languages and not any(variant.spoken for variant in variants):
                # One language's unlikely variants must not displace another's best.
                del variants[MAX_VARIANT_COUNT * 2 // 3 if language is main_language else 2 :]
            for phones, spoken, cost, original_phones in variants:
                if language is main_language:
                    yield Pronunciation(phones, spoken, cost, original_phones=original_phones)
                elif mapped_phones := main_language.map_to_inventory(phones):
                    yield Pronunciation(
                        mapped_phones,
                        spoken,
                        cost + MIXED_LANGUAGE_COST,
                        is_irregular=True,
                        original_phones=main_language.map_to_inventory(original_phones),
                    )

    def _get_entries(self, wordform: str) -> Iterator[Entry]:
        """Yield the entries of `wordform`, newest first."""
        for entry in reversed(self._entries.get(wordform, [])):
            # An entry created under an earlier letter table may have phones that no longer exist.
            if not set(entry.phones).issubset(self.language.inventory):
                entry = replace(entry, phones=self.language.map_to_inventory(entry.phones))
            if entry.phones:
                yield entry

    def _get_exact_pronunciations(self, wordform: str) -> list[Pronunciation]:
        return [
            Pronunciation(entry.phones, entry.spoken, entry_id=entry.id)
            for entry in self._get_entries(wordform)
        ]

    def _inherit_pronunciations(self, wordform: str, is_name: bool) -> Iterator[Pronunciation]:
        """Yield the variants that derive from entries for base forms or for parts of a compound."""
        if not any(self._entries.maps):
            return
        for base_form, inflect in self.language.find_base_forms(wordform, is_name):
            if base_form in self._entries:
                # An entry with a spoken form is a number or an abbreviation, and does not inflect.
                for entry in (entry for entry in self._get_entries(base_form) if not entry.spoken):
                    for rank, phones in enumerate(inflect(entry.phones)):
                        yield Pronunciation(phones, "", INHERITED_COST * (1 + rank), entry.id)
        parts = wordform.split("-")
        if len(parts) > 1 and all(parts):
            yield from self._pronounce_compound(parts, is_name)

    def _pronounce_compound(self, parts: list[str], is_name: bool) -> Iterator[Pronunciation]:
        """Yield variants of a hyphenated word with one part from an entry, and others generated."""
        for index, part in enumerate(parts):
            custom = [
                *self._get_exact_pronunciations(part),
                *self._inherit_pronunciations(part, is_name),
            ]
            for variant in islice(custom, MAX_CUSTOM_VARIANT_COUNT):
                part_variants = list(map(self.language.generate_variants, parts))
                part_variants[index] = [(variant.phones, variant.cost)]
                for phones, cost in concatenate_variants(part_variants, 2):
                    yield Pronunciation(phones, "", cost + INHERITED_COST, variant.entry_id)

    def _apply_sandhi(
        self,
        occurrence: str,
        variants: list[Pronunciation],
        next_occurrence: str,
        next_phones: Phones,
    ) -> list[Pronunciation]:
        wordform, next_wordform = to_wordform(occurrence), to_wordform(next_occurrence)
        return _rank_pronunciations(
            replace(variant, phones=phones, cost=variant.cost + cost)
            for variant in variants
            for phones, cost in self.language.apply_sandhi(
                wordform, variant.phones, next_wordform, next_phones
            )
        )


def _generate_variants(
    language: Language, occurrence: str, wordform: str, detect_initialisms: bool
) -> list[_GeneratedVariant]:
    """Return the variants of the token as an ordinary word, then those of its readings."""
    verbalizer = language.verbalizer
    verbalized = [
        # Digits and symbols that are left for eSpeak are not a spoken form. The phonetic cost is
        # doubled, so that one reading's variants do not displace other readings.
        _GeneratedVariant(
            phones, text if is_written_out(text) else "", reading_cost + 2 * cost, original_phones
        )
        for text, reading_cost in verbalizer.verbalize_token(occurrence, detect_initialisms)
        for phones, cost, original_phones in _pronounce_reading(language, text)[:4]
        if phones
    ]
    if verbalized and not is_written_out(wordform):
        return verbalized
    is_abbreviation = wordform in verbalizer.expansions or verbalizer.is_unpronounceable(wordform)
    extra_cost = ABBREVIATION_COST if is_abbreviation else 0.0
    literal = [
        _GeneratedVariant(phones, "", cost + extra_cost, original_phones)
        for phones, cost, original_phones in _add_substitutes(
            language, language.generate_variants(wordform)
        )
    ]
    return literal + verbalized


def _pronounce_reading(language: Language, text: str) -> list[tuple[Phones, float, Phones]]:
    """As `Language.pronounce_phrase`, but any of the words may be a substitute."""
    words = [_add_substitutes(language, language.generate_variants(word)) for word in text.split()]
    phrases = concatenate_variants([(phones, cost) for phones, cost, _ in word] for word in words)
    originals: dict[Phones, Phones] = {}
    if any(original for word in words for _, _, original in word):
        originals = {(): ()}
        for word in words:
            # Only the prefixes of `phrases` are retained, which bounds the number of combinations.
            originals = {
                prefix + phones: original_prefix + (original or phones)
                for prefix, original_prefix in reversed(originals.items())
                for phones, _, original in reversed(word)
                if any(phrase[: len(prefix + phones)] == prefix + phones for phrase, _ in phrases)
            }
    return [
        (phones, cost, () if originals.get(phones, phones) == phones else originals[phones])
        for phones, cost in phrases
    ]


def _add_substitutes(language: Language, variants: Variants) -> list[tuple[Phones, float, Phones]]:
    """Return the phones, cost and `original_phones` of `variants` and of their substitutes."""
    substitutes = [
        (substitute, cost + SUBSTITUTION_COST, phones)
        for phones, cost in variants
        if (substitute := language.get_substitute(phones)) != phones
    ]
    if not substitutes:
        return [(phones, cost, ()) for phones, cost in variants]
    # A substitute that is also a variant represents itself, and any other its best original.
    originals = {phones: original for phones, _, original in reversed(substitutes)}
    originals |= {phones: () for phones, _ in variants}
    ranked = select_best([*variants, *((phones, cost) for phones, cost, _ in substitutes)])
    return [(phones, cost, originals[phones]) for phones, cost in ranked]


def _rank_pronunciations(candidates: Iterable[Pronunciation]) -> list[Pronunciation]:
    """Sort by cost, deduplicate, shift the best cost to 0, and prune by count and by cost."""
    by_phones: dict[Phones, Pronunciation] = {}
    for variant in sorted(candidates, key=lambda variant: variant.cost):
        by_phones.setdefault(variant.phones, variant)
    variants = list(by_phones.values())
    has_readings = any(variant.spoken for variant in variants)
    del variants[MAX_READING_COUNT if has_readings else MAX_VARIANT_COUNT :]
    if variants and (min_cost := variants[0].cost):
        variants = [replace(variant, cost=variant.cost - min_cost) for variant in variants]
    return [variant for variant in variants if variant.cost <= MAX_VARIANT_COST]


def _group_by_wordform(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(to_wordform(entry.wordform), []).append(entry)
    return groups
