"""Queries for a collection's active models."""

from collections.abc import Container

from django.conf import settings
from django.db.models import Count

from recognizer.pretrained import get_component_models, get_most_accurate_model, supports_language
from timedtext.tokenizer import strip_punctuation, to_wordform, tokenize
from transcribe.core.raw_queries import fetch_first
from transcribe.corpus.models.collection import Collection
from transcribe.dictionary.models import Entry
from transcribe.model_registry.models import (
    BASE_MODEL_STAGES,
    AlignerVersion,
    MfaVersion,
    RecognizerVersion,
    Stage,
)

MAX_PROMPT_NAME_COUNT = 30


def get_active_aligner(collection: Collection) -> AlignerVersion | None:
    """Return the version with `seen` deferred, because it is large."""
    sql = (
        "SELECT id, collection_id, number, folder, active, manual_seconds, settings, scores,"
        " summary, created FROM training_alignerversion WHERE collection_id = %s AND active"
    )
    return fetch_first(AlignerVersion.objects, sql, collection.pk)


def get_active_mfa_version(collection_id: int) -> MfaVersion | None:
    sql = "SELECT * FROM training_mfaversion WHERE collection_id = %s AND active"
    return fetch_first(MfaVersion.objects, sql, collection_id)


def get_active_recognizer(collection: Collection) -> RecognizerVersion | None:
    """Return the active trained recognizer, or else the pretrained model.

    Return None if none is active and that model does not support the collection's language.
    """
    if version := collection.recognizers.defer("seen").filter(active=True).first():
        return version
    if has_pretrained_model(collection):
        return build_pretrained_recognizer(collection)
    return None


def get_pretrained_model_name(collection: Collection) -> str:
    return collection.draft_model or get_default_model_name(collection.language)


def has_pretrained_model(collection: Collection) -> bool:
    return supports_language(get_pretrained_model_name(collection), collection.language)


def get_default_model_name(language: str) -> str:
    """Return the site's draft model, or the most accurate if none is set or it lacks `language`."""
    if settings.DRAFT_MODEL and supports_language(settings.DRAFT_MODEL, language):
        return settings.DRAFT_MODEL
    return get_most_accurate_model(language)


def get_collection_model_names() -> set[str]:
    """Return the checkpoints that the collections' active recognizers are based on."""
    versions = filter(None, map(get_active_recognizer, Collection.objects.all()))
    return {
        name
        for version in versions
        if version.kind in BASE_MODEL_STAGES
        for name in get_component_models(version.settings["base"], version.collection.language)
    }


def build_pretrained_recognizer(collection: Collection, base_model: str = "") -> RecognizerVersion:
    """Return a version that represents a published model.

    It has no stored files, so its `folder` is empty, and it is never saved.
    """
    model_settings = {"base": base_model or get_pretrained_model_name(collection)}
    return RecognizerVersion(collection=collection, kind=Stage.WHISPER, settings=model_settings)


def get_recognizer_name(version: RecognizerVersion) -> str:
    """Return "recogniser N" for a trained version, and the model name for a pretrained one."""
    return str(version).lower() if version.folder else str(version.settings["base"])


def get_prompt_names(collection: Collection, allowed_wordforms: Container[str]) -> list[str]:
    """Return the words of custom dictionary entries, for biasing a draft, most used first.

    Each is capitalized as in the edit that created its entry.
    """
    entries = collection.entries.filter(
        state=Entry.State.SHARED, source=Entry.Source.TAUGHT, spoken=""
    )
    ranked_entries = entries.annotate(use_count=Count("choices")).order_by("-use_count", "-pk")
    candidates = ranked_entries.values_list("wordform", "edit__text")[: 3 * MAX_PROMPT_NAME_COUNT]
    names_by_wordform = {}
    for wordform, edit_text in candidates:
        if wordform in allowed_wordforms:
            occurrences = (
                token for token in tokenize(edit_text or "") if to_wordform(token) == wordform
            )
            occurrence = next(occurrences, wordform.capitalize())
            names_by_wordform[wordform] = strip_punctuation(occurrence)
    return list(names_by_wordform.values())[:MAX_PROMPT_NAME_COUNT]
