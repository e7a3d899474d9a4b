"""Collection lookups."""

from itertools import count

from django.utils.text import slugify

from lexicon import languages
from lexicon.base import Language
from timedtext.tokenizer import to_wordform, tokenize
from transcribe.corpus.models.collection import Collection, Guide


def load_collection_language(collection: Collection) -> Language:
    return languages.load(collection.language, collection.letters, collection.like)


def generate_unique_slug(name: str) -> str:
    """Return the slug of `name`, with a numeric suffix if a collection already uses it."""
    base_slug = slugify(name, allow_unicode=True) or "collection"
    slugs = (f"{base_slug}-{number}" if number > 1 else base_slug for number in count(1))
    return next(slug for slug in slugs if not Collection.objects.filter(slug=slug).exists())


def find_collection(name: str) -> Collection | None:
    """Return the collection with this name, or else with this slug."""
    collections = Collection.objects
    return collections.filter(name=name.strip()).first() or collections.filter(slug=name).first()


def get_guide_fillers(collection: Collection) -> list[str]:
    """Return the wordforms of the fillers that the collection's latest guide lists."""
    guides = Guide.objects.filter(collection=collection.pk).order_by("-pk")
    text = guides.values_list("fillers", flat=True).first() or ""
    return [to_wordform(occurrence) for occurrence in tokenize(text)]
