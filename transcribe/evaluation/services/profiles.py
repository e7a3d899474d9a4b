"""Saves a collection's custom scoring profiles, and decisions on proposed equivalences."""

from collections.abc import Sequence

import tomlkit
from django.db import transaction

from scoring.alignment.align import DEFAULT_CONVENTIONS
from scoring.normalization.normalizer import Normalizer
from scoring.profiles import list_builtin_profiles
from timedtext.exceptions import DoslovaError
from transcribe.accounts.models import User
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.services.row_locks import lock_collection
from transcribe.evaluation.models import StoredProfile
from transcribe.evaluation.selectors.profiles import build_profile_template, parse_stored_profile


@transaction.atomic
def save_profile(
    collection: Collection, name: str, text: str, author: User | None, base_version: int = 0
) -> StoredProfile:
    """Validate the TOML `text`, and save it as the next version of the profile `name`.

    `base_version` is the version that the author edited, or 0 for a new profile.
    """
    if name in list_builtin_profiles():
        raise ServiceError(
            "Doslova ships a profile called “%(name)s”. Choose another name.", name=name
        )
    version = base_version + 1
    try:
        profile = parse_stored_profile(collection, name, version, text)
        # Some settings, such as numeral expansion, fail only when they are applied.
        Normalizer(profile, DEFAULT_CONVENTIONS)("1")
    except DoslovaError as error:
        raise ServiceError(error) from error
    lock_collection(collection.pk)
    if collection.profiles.filter(name=name, version__gt=base_version).exists():
        raise ServiceError(
            "“%(name)s” already has a newer version. Add your changes to that one.", name=name
        )
    return collection.profiles.create(name=name, version=version, text=text, author=author)


@transaction.atomic
def approve_equivalence(
    collection: Collection, profile_key: str, pair: Sequence[str], author: User | None
) -> StoredProfile:
    """Add `pair` to the latest version of a profile, and return the new version.

    For a built-in profile, the pair goes into a custom profile that extends it.
    """
    name = profile_key.rpartition("@")[0] or f"{profile_key}-local"
    latest_profile = collection.profiles.filter(name=name).first()
    if latest_profile:
        text, base_version = latest_profile.text, latest_profile.version
    else:
        text, base_version = build_profile_template(collection, profile_key), 0
    document = tomlkit.parse(text)
    equivalents = document.setdefault("equivalents", tomlkit.array())
    equivalents.append(list(pair))
    equivalents.multiline(True)
    return save_profile(collection, name, tomlkit.dumps(document), author, base_version)


def decline_equivalence(collection: Collection, pair: Sequence[str]) -> None:
    first, second = sorted(pair)
    collection.declined_rules.get_or_create(first=first, second=second)
