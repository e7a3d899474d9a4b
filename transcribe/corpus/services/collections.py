"""Creating collections, and invalidating their cached lexicons."""

from collections.abc import Sequence

from django.db.models import F

from lexicon import languages
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.selectors.collections import generate_unique_slug

MAX_NAME_LENGTH = 200


def create_collection(
    name: str, language: str, letters: str = "", like: str = "", mixed: Sequence[str] = ()
) -> Collection:
    """Create a private collection. `Collection` describes the language parameters."""
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise ServiceError("A collection's name must have between 1 and 200 characters.")
    return Collection.objects.create(
        name=name,
        slug=generate_unique_slug(name),
        language=languages.load(language, letters, like).code,
        letters=letters,
        like=like,
        mixed=[languages.load(code).code for code in mixed],
    )


def increment_dictionary_version(collection_id: int) -> None:
    """Make every worker reload the collection's lexicon."""
    Collection.objects.filter(pk=collection_id).update(
        dictionary_version=F("dictionary_version") + 1
    )
