"""Loads scoring profiles by key: NAME for a built-in one, NAME@VERSION for a custom one."""

from collections.abc import Sequence
from dataclasses import replace

import tomlkit

from scoring.analysis.mining import EquivalenceProposal
from scoring.exceptions import ScoringError
from scoring.profiles import (
    Profile,
    get_language_profile,
    list_builtin_profiles,
    load_builtin_profile,
    parse_profile,
)
from timedtext.exceptions import Message
from transcribe.corpus.models.collection import Collection
from transcribe.evaluation.models import StoredProfile

HIDDEN_PROFILE_NAMES = ("strict", "sclite")


def get_profile_choices(collection: Collection) -> list[tuple[str, str]]:
    """Return (key, label) pairs, starting with the default.

    The default is the newest custom profile, or else the built-in one for the language.
    """
    custom_profiles = collection.profiles.defer("text").order_by("-pk")
    language_profile_name = get_language_profile(collection.language).name
    builtin_names = dict.fromkeys((language_profile_name, *list_builtin_profiles()))
    return [
        *((f"{profile.name}@{profile.version}", str(profile)) for profile in custom_profiles),
        *((name, name) for name in builtin_names if name not in HIDDEN_PROFILE_NAMES),
    ]


def get_latest_custom_profiles(collection: Collection) -> list[StoredProfile]:
    """Return the latest version of each custom profile, ordered by name."""
    profiles = collection.profiles.defer("text").order_by("name", "version")
    return list({profile.name: profile for profile in profiles}.values())


def load_profile(collection: Collection, key: str) -> Profile:
    """Load the profile with `key`, which must come from `get_profile_choices`."""
    name, separator, version = key.rpartition("@")
    if not separator:
        return _apply_default_language(collection, load_builtin_profile(key))
    stored_profile = collection.profiles.get(name=name, version=int(version))
    return parse_stored_profile(collection, name, stored_profile.version, stored_profile.text)


def build_profile_template(collection: Collection, base_name: str = "") -> str:
    """Return the TOML of an empty profile that extends `base_name`, or the language's profile."""
    base_name = base_name or get_language_profile(collection.language).name
    return f'extends = "{base_name}"\nfillers = []\nequivalents = [\n]\n'


def serialize_profile(stored_profile: StoredProfile) -> str:
    """Return a TOML file for which `doslova score --profile` reports the leaderboard's label."""
    name, version, text = stored_profile.name, stored_profile.version, stored_profile.text
    document = tomlkit.parse(text)
    profile = parse_stored_profile(stored_profile.collection, name, version, text)
    document.update(name=name, version=version, language=profile.language)
    return tomlkit.dumps(document)


def exclude_declined_proposals(
    collection: Collection, proposals: Sequence[EquivalenceProposal]
) -> list[EquivalenceProposal]:
    declined_pairs = set(collection.declined_rules.values_list("first", "second"))
    return [
        proposal
        for proposal in proposals
        if tuple(sorted((proposal.reference, proposal.hypothesis))) not in declined_pairs
    ]


def parse_stored_profile(collection: Collection, name: str, version: int, text: str) -> Profile:
    profile = replace(parse_profile(text, name), name=name, version=str(version))
    if profile.units != "words":
        raise ScoringError(Message("A leaderboard counts words: leave out “units”."))
    return _apply_default_language(collection, profile)


def _apply_default_language(collection: Collection, profile: Profile) -> Profile:
    return replace(profile, language=profile.language or collection.language)
