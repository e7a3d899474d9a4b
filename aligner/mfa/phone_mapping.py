"""Maps between a language's phones and an MFA model's, which may use any notation."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from random import Random

from aligner.exceptions import MfaError
from aligner.mfa.archive import PhoneSet
from lexicon.base import MAX_WORD_LENGTH, Language
from lexicon.exceptions import LexiconError
from lexicon.inventory import PhoneInventory
from lexicon.ipa import is_ipa, normalize_ipa
from lexicon.text_files import read_lexicon_text
from timedtext.tokenizer import to_wordform

# Maps a wordform to its pronunciations, each a string of space-separated MFA phones.
DictionaryEntries = dict[str, list[str]]

MAX_VARIANT_COUNT = 12
MAX_SAMPLED_WORD_COUNT = 4000
MIN_PAIR_COUNT = 3
# Published dictionaries exceed 0.9. A related language's passes too, so this only detects garbage.
MIN_AGREEMENT_RATIO = 0.6
# Up to this many probabilities may precede the phones on a dictionary line.
MAX_PROBABILITY_FIELD_COUNT = 4
NUMBER_PATTERN = re.compile(r"\d+(\.\d+)?([eE]-?\d+)?")


def read_mfa_dictionary(path: Path, phone_set: PhoneSet) -> tuple[DictionaryEntries, int]:
    """Return the entries that use only the model's phones, and the number of skipped lines."""
    try:
        lines = read_lexicon_text(path).splitlines()
    except LexiconError as error:
        raise MfaError("The dictionary cannot be read. %(cause)s", cause=error) from error
    entries: DictionaryEntries = defaultdict(list)
    valid_count = skipped_count = 0
    for word, *fields in filter(None, map(str.split, lines)):
        phones = [
            field
            for index, field in enumerate(fields)
            if index >= MAX_PROBABILITY_FIELD_COUNT
            or field in phone_set.phones
            or not NUMBER_PATTERN.fullmatch(field)
        ]
        if phones in ([], [phone_set.noise_phone], [phone_set.silence_phone]):
            continue
        if not phone_set.phones.issuperset(phones) or max(len(word), len(phones)) > MAX_WORD_LENGTH:
            skipped_count += 1
            continue
        valid_count += 1
        variants, variant = entries[to_wordform(word)], " ".join(phones)
        if variant not in variants and len(variants) < MAX_VARIANT_COUNT:
            variants.append(variant)
    if valid_count <= skipped_count:
        raise MfaError(
            "The dictionary is not this model's: %(valid_count)s of its %(total_count)s entries "
            "are in the model's phones.",
            valid_count=valid_count,
            total_count=valid_count + skipped_count,
        )
    return dict(entries), skipped_count


def build_phone_mappings(
    language: Language, mfa_phones: Collection[str], entries: DictionaryEntries
) -> tuple[dict[str, str], dict[str, str]]:
    """Return a total mapping from the language's phones to MFA's, and a partial inverse.

    IPA symbols are matched directly. The dictionary overrides that: its words are pronounced with
    `language`, and phones that occur at the same positions are paired.
    """
    ipa_phones = [phone for phone in mfa_phones if is_ipa(phone)]
    # Of the symbols that differ only in diacritics, the shortest comes last and takes precedence.
    longest_first = sorted(ipa_phones, key=lambda phone: (-len(phone), phone))
    by_base_symbol = {normalize_ipa(phone): phone for phone in longest_first}
    to_mfa_phone = {
        phone: by_base_symbol[normalize_ipa(phone)]
        for phone in language.inventory
        if normalize_ipa(phone) in by_base_symbol
    }
    to_mfa_phone |= {phone: phone for phone in language.inventory if phone in mfa_phones}
    from_mfa_phone = {
        mfa_phone: phones[0]
        for mfa_phone in ipa_phones
        if (phones := language.map_to_inventory([mfa_phone]))
    }

    pair_counts = Counter(_iter_phone_pairs(language, entries))
    # The most frequent pair comes last and takes precedence.
    for (phone, mfa_phone), count in reversed(pair_counts.most_common()):
        if count >= MIN_PAIR_COUNT:
            to_mfa_phone[phone], from_mfa_phone[mfa_phone] = mfa_phone, phone
    agreement_count = sum(
        count
        for (phone, mfa_phone), count in pair_counts.items()
        if from_mfa_phone.get(mfa_phone) == phone
    )
    is_consistent = agreement_count >= MIN_AGREEMENT_RATIO * pair_counts.total()
    if not is_consistent or 3 * len(to_mfa_phone) < len(language.inventory):
        raise MfaError(
            "The model's phones cannot be matched to this language's. "
            "Is the dictionary whole, and of the same language?"
        )
    mapped_inventory = PhoneInventory(to_mfa_phone)
    fallbacks = {
        phone: to_mfa_phone[mapped_inventory.map_to_nearest(phone)[0]]
        for phone in language.inventory
        if phone not in to_mfa_phone
    }
    return to_mfa_phone | fallbacks, from_mfa_phone


def _iter_phone_pairs(language: Language, entries: DictionaryEntries) -> Iterator[tuple[str, str]]:
    """Yield (phone, MFA phone) for sampled words whose two pronunciations have equal lengths."""
    words = [word for word in entries if word]
    for word in Random(0).sample(words, min(len(words), MAX_SAMPLED_WORD_COUNT)):
        mfa_phones = entries[word][0].split()
        for phones in language.pronounce_word(word):
            if len(phones) == len(mfa_phones):
                yield from zip(phones, mfa_phones, strict=True)
                break
