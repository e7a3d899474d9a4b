"""Creates recordings from lines of text, and runs searches through the API."""

import uuid
from dataclasses import replace

from timedtext.records import Origin, Phone, Word
from timedtext.tokenizer import tokenize
from transcribe.corpus.models import Change, Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.services.speakers import get_or_create_speaker
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.search.services.indexing import index_recording

WORD_SECONDS = 0.5
MANUAL_MARKER = "^"


def build_words(collection, text, start):
    """Return words with phones and spoken forms, as if aligned. "word^" is a manual word."""
    tokens = tokenize(text)
    occurrences = [token.rstrip(MANUAL_MARKER) for token in tokens]
    word_variants = get_shared_lexicon(collection).pronounce(occurrences)
    words = []
    for index, (token, variants) in enumerate(zip(tokens, word_variants, strict=True)):
        word_start = start + index * WORD_SECONDS
        word = Word(occurrences[index], word_start, word_start + WORD_SECONDS)
        if variants:
            phones = tuple(Phone(symbol, word_start, word_start) for symbol in variants[0].phones)
            word = replace(word, phones=phones, spoken=variants[0].spoken)
        words.append(replace(word, origin=Origin.TYPED) if token.endswith(MANUAL_MARKER) else word)
    return words


def create_text_recording(collection, *lines, indexed=True, **fields):
    """Create a segment per line. "Ann: text" has a speaker, and a number is a pause in seconds."""
    fields = {"title": "talk", "checksum": uuid.uuid4().hex, **fields}
    recording = Recording.objects.create(collection=collection, **fields)
    start = 0.0
    with open_change_writer(recording.pk) as writer:
        for line in lines:
            if not isinstance(line, str):
                start += line
                continue
            speaker_name, _, text = line.rpartition(": ")
            words = build_words(collection, text, start)
            speaker = get_or_create_speaker(recording, speaker_name)
            end = start + WORD_SECONDS * max(len(words), 1)
            writer.add_segment(start, end, words, speaker and speaker.pk)
            start = end
        writer.commit(Change.Kind.IMPORT)
    if indexed:
        index_recording(recording.pk)
    return recording


def update_segment(recording, segment_index, text=None, speaker_name=None, removed=False):
    """Change a segment without updating the search index."""
    with open_change_writer(recording.pk) as writer:
        segment = recording.segments.order_by("place")[segment_index]
        if speaker_name is not None:
            segment.speaker = get_or_create_speaker(recording, speaker_name)
        words = segment.words
        if text is not None:
            words = build_words(recording.collection, text, segment.start)
        writer.update_segment(segment, words, removed=removed)
        writer.commit(Change.Kind.EDIT)


def search_matches(client, query, **params):
    """Return the matched text of each hit, and check that the index's counts agree with them."""
    page = client.get("/api/search/", {"q": query, "page_size": 1000, **params}).json()
    assert "hits" in page, page
    counts = client.get("/api/search/counts/", {"q": query, **params}).json()
    assert counts["total"] == page["total"] == len(page["hits"]), (query, page, counts)
    return [hit["match"] for hit in page["hits"]]


def assert_matches(client, expected_by_query, **params):
    actual_by_query = {
        query: search_matches(client, query, **params) for query in expected_by_query
    }
    assert actual_by_query == expected_by_query
