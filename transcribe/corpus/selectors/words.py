"""The details of one word, for the editor's inspector."""

from typing import Any

from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.corpus.selectors.history import iter_word_history


def build_word_details(
    collection: Collection, segment: Segment, word_id: int, *, include_history: bool
) -> dict[str, Any] | None:
    """Return the data that `WordDetailsSerializer` documents, or None if the word is gone."""
    word = next((word for word in segment.words if word.id == word_id), None)
    if word is None:
        return None
    language = load_collection_language(collection)
    history = iter_word_history(segment, word_id) if include_history else ()
    return {
        "id": word.id,
        "occurrence": word.occurrence,
        "wordform": word.wordform,
        "spoken": word.spoken,
        "start": word.start,
        "end": word.end,
        "confidence": word.confidence,
        "origin": word.origin,
        "check": word.check,
        "respelling": language.format_respelling(word.symbols),
        "phones": [[phone.symbol, phone.start, phone.end] for phone in word.phones],
        "history": [
            {
                "revision": change.revision,
                "kind": change.kind,
                "who": str(change.author or ""),
                "when": change.created,
                "before": old_text,
                "after": new_text,
            }
            for change, old_text, new_text in history
        ],
    }
