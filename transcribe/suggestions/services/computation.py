"""The task that computes suggestions. It reads cached emissions, and never computes any."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from lexicon.dictionary import Entry
from recognizer.suggestions.alternatives import find_alternatives
from recognizer.suggestions.n_best import CONTEXT_SECONDS
from recognizer.suggestions.repetitions import extract_names, find_repetitions
from recognizer.suggestions.spans import get_context_times, is_scorable
from recognizer.suggestions.vocabulary import Vocabulary
from timedtext.records import Word
from timedtext.tokenizer import join_occurrences
from transcribe.core.celery import queue_task
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corrections.models import Edit
from transcribe.corrections.services.polling import PREFETCH_EXPIRY_SECONDS
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.model_registry.inference.emissions import build_recording_emissions
from transcribe.model_registry.inference.encoders import require_encoder
from transcribe.model_registry.selectors import get_active_aligner
from transcribe.suggestions.models import SuggestionQuery
from transcribe.suggestions.selectors import get_hidden_wordforms, iter_vocabulary_sentences

type Suggestion = dict[str, Any]


def compute_suggestions(query_id: int) -> None:
    """Store the result of a pending query. It stays pending while its emissions are not cached."""
    pending_query = SuggestionQuery.objects.filter(pk=query_id, suggestions__isnull=True)
    query = pending_query.select_related("recording__collection", "segment", "edit").first()
    if query is None:
        return
    suggestions = None
    if query.edit:
        suggestions = _compute_repetitions(query.recording, query.edit)
    elif query.segment:
        suggestions = _compute_alternatives(query.recording, query.segment, query.word_id)
    if suggestions is not None:
        # This updates no row if a restriction has deleted the query in the meantime.
        pending_query.update(suggestions=suggestions, revision=query.recording.revision)


def _compute_alternatives(
    recording: Recording, segment: Segment, word_id: int | None
) -> list[Suggestion] | None:
    words = segment.words
    index = next((index for index, word in enumerate(words) if word.id == word_id), None)
    aligner_version = get_active_aligner(recording.collection)
    if index is None or aligner_version is None or not is_scorable(words[index]):
        return []
    word, emissions = words[index], build_recording_emissions(recording, aligner_version)
    start, end = get_context_times(words, range(max(index - 1, 0), min(index + 2, len(words))))
    start = max(min(start, word.start - CONTEXT_SECONDS), 0)
    if emissions.has_missing_blocks(start, max(end, word.end + CONTEXT_SECONDS)):
        queue_task("listening.ahead", recording.pk, start, expires=PREFETCH_EXPIRY_SECONDS)
        return None
    if emissions.model.transducer:
        require_encoder(emissions.model.transducer)
    lexicon = get_shared_lexicon(recording.collection)
    sentences = iter_vocabulary_sentences(recording, word.start)
    vocabulary = Vocabulary(lexicon, sentences, get_hidden_wordforms(recording.collection))
    return [
        _build_suggestion(segment, words[span.start : span.stop], text, probability)
        for span, text, probability in find_alternatives(
            words, index, emissions, lexicon, vocabulary
        )
    ]


def _compute_repetitions(recording: Recording, edit: Edit) -> list[Suggestion]:
    segments = list(recording.segments.filter(removed=False).order_by("start", "pk"))
    words = list(
        chain.from_iterable(
            segment.words
            for segment in segments
            if any(row.edit == edit.pk for row in segment.rows)
        )
    )
    indices = [index for index, word in enumerate(words) if word.edit == edit.pk]
    if not indices:
        return []
    lexicon = get_shared_lexicon(recording.collection)
    names = extract_names(edit.old_text, words, range(indices[0], indices[-1] + 1), lexicon)
    if not names:
        return []
    # A pronunciation that the author taught may still be private, but the aligned words have it.
    taught_words = [words[index] for index in indices if words[index].wordform in edit.sounds_like]
    lexicon = lexicon.with_entries(Entry(0, word.wordform, word.symbols) for word in taught_words)
    aligner_version = get_active_aligner(recording.collection)
    emissions = build_recording_emissions(recording, aligner_version) if aligner_version else None
    sentences = [segment.words for segment in segments]
    return [
        _build_suggestion(
            segments[item.sentence_index],
            sentences[item.sentence_index][item.span.start : item.span.stop],
            item.text,
            item.probability,
        )
        | {"name": join_occurrences(item.name.forms)}
        for item in find_repetitions(names, sentences, emissions, lexicon)
    ]


def _build_suggestion(
    segment: Segment, words: Sequence[Word], text: str, probability: float
) -> Suggestion:
    return {
        "segment": segment.pk,
        "word_ids": [word.id for word in words],
        "start": words[0].start,
        "end": words[-1].end,
        "old_text": join_occurrences(word.occurrence for word in words),
        "text": text,
        "probability": round(probability, 3),
    }
