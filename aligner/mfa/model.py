"""A stored MFA model: MFA's files, and the mapping between its phones and the language's."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from aligner.mfa.archive import extract_archive
from aligner.mfa.phone_mapping import DictionaryEntries, build_phone_mappings, read_mfa_dictionary
from aligner.types import Token
from lexicon.base import Language
from lexicon.dictionary import Pronunciation

SETTINGS_FILENAME = "doslova.json"


class MfaVariant(NamedTuple):
    # In the language's phones. None for a wildcard.
    pronunciation: Pronunciation | None
    # In the model's phones, one for each phone of `pronunciation`.
    phones: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class MfaModel:
    directory: Path
    silence_phone: str
    noise_phone: str
    to_mfa_phone: dict[str, str] = field(repr=False)
    from_mfa_phone: dict[str, str] = field(repr=False)
    # A pretrained model's dictionary, and the number of its lines that could not be used.
    entries: DictionaryEntries = field(repr=False)
    skipped_lines: int

    @classmethod
    def from_archive(
        cls,
        archive_path: Path,
        directory: Path,
        language: Language,
        dictionary_path: Path | None = None,
    ) -> MfaModel:
        """Extract a model into `directory`. Without a dictionary, its phones must be IPA."""
        directory.mkdir(parents=True, exist_ok=True)
        phone_set = extract_archive(archive_path, directory)
        entries, skipped_lines = (
            read_mfa_dictionary(dictionary_path, phone_set) if dictionary_path else ({}, 0)
        )
        to_mfa_phone, from_mfa_phone = build_phone_mappings(language, phone_set.phones, entries)
        # These keys are a stored format.
        settings = {
            "silence": phone_set.silence_phone,
            "noise": phone_set.noise_phone,
            "theirs": to_mfa_phone,
            "ours": from_mfa_phone,
            "entries": entries,
            "skipped_lines": skipped_lines,
        }
        settings_json = json.dumps(settings, ensure_ascii=False)
        (directory / SETTINGS_FILENAME).write_text(settings_json, encoding="utf-8")
        return cls.load(directory)

    @classmethod
    def load(cls, directory: Path) -> MfaModel:
        settings = json.loads((directory / SETTINGS_FILENAME).read_bytes())
        return cls(
            directory=directory.absolute(),
            silence_phone=settings["silence"],
            noise_phone=settings["noise"],
            to_mfa_phone=settings["theirs"],
            from_mfa_phone=settings["ours"],
            entries=settings["entries"],
            skipped_lines=settings["skipped_lines"],
        )

    def get_variants(self, token: Token) -> list[MfaVariant]:
        """Return the token's pronunciations, then the dictionary's. A wildcard is noise."""
        pronunciations = [variant for variant in token.pronunciations if variant.phones]
        if not pronunciations:
            return [MfaVariant(None, (self.noise_phone,))]
        variants: dict[tuple[str, ...], MfaVariant] = {}
        for pronunciation in pronunciations:
            mfa_phones = tuple(self.to_mfa_phone[phone] for phone in pronunciation.phones)
            variants.setdefault(mfa_phones, MfaVariant(pronunciation, mfa_phones))
        # The model's dictionary must not override the spoken form of a number or abbreviation.
        entries = [] if pronunciations[0].spoken else self.entries.get(token.word.wordform, [])
        for mfa_phones in (tuple(entry.split()) for entry in entries):
            if all(phone in self.from_mfa_phone for phone in mfa_phones):
                phones = tuple(self.from_mfa_phone[phone] for phone in mfa_phones)
                variants.setdefault(mfa_phones, MfaVariant(Pronunciation(phones), mfa_phones))
        return list(variants.values())
