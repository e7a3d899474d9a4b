"""Search times at the stated limits, in CPU seconds. `pytest -s` prints them."""

import time

import pytest

from benchmarks.search.synthetic_text import load_vocabulary, sample_word_indexes
from tests.factories import create_test_collection
from transcribe.books.services import update_book
from transcribe.catalog.models import Value
from transcribe.corpus.models import Recording
from transcribe.search.text.terms import build_term_keys
from transcribe.training.services.books import MAX_TOTAL_WORD_COUNT

pytestmark = pytest.mark.verify

QUERIES = ("žena", "být", '"to je"', "žena NOT muž", "žen*", "*ost")
RECORDING_COUNT = 2000
ABSTRACT_WORD_COUNT = 150
PARAGRAPH_WORD_COUNT = 50
MAX_REQUEST_SECONDS = 1


@pytest.fixture
def czech_collection():
    # The first lookup builds the lemma database.
    build_term_keys("žena", "cs")
    return create_test_collection("Czech", "cs", visibility="listen")


def generate_texts(text_count, word_count):
    words, probabilities = load_vocabulary()
    indexes = sample_word_indexes(0, probabilities, text_count * word_count)
    return [
        " ".join(words[index] for index in indexes[start : start + word_count])
        for start in range(0, len(indexes), word_count)
    ]


def measure_request(client, url, **params):
    """Request `url` twice. Return the second response, and assert that it was fast."""
    durations = []
    for _ in range(2):
        start = time.process_time()
        response = client.get(url, params)
        durations.append(time.process_time() - start)
    print(url, params, *(f"{seconds * 1000:.0f} ms" for seconds in durations))
    assert (response.status_code, durations[-1] < MAX_REQUEST_SECONDS) == (200, True)
    return response


def test_largest_book_is_searched_and_read_quickly(czech_collection, guest_client):
    paragraphs = generate_texts(MAX_TOTAL_WORD_COUNT // PARAGRAPH_WORD_COUNT, PARAGRAPH_WORD_COUNT)
    book = czech_collection.books.create(
        name="Long", text="\n".join(paragraphs), words=MAX_TOTAL_WORD_COUNT
    )
    start = time.process_time()
    update_book(book, is_open=True)
    print(f"Opened in {time.process_time() - start:.1f} s")
    for query in QUERIES:
        assert measure_request(guest_client, "/api/search/books/", q=query).json()["total"] > 50
    assert (
        "Page 4000 of"
        in measure_request(guest_client, f"/c/czech/books/{book.pk}/", page=4000).text
    )


def test_large_catalog_is_searched_quickly(czech_collection, guest_client):
    recordings = Recording.objects.bulk_create(
        Recording(collection=czech_collection, title=title, checksum=index, status="published")
        for index, title in enumerate(generate_texts(RECORDING_COUNT, 4))
    )
    field = czech_collection.catalog_fields.get(key="description")
    abstracts = generate_texts(RECORDING_COUNT, ABSTRACT_WORD_COUNT)
    Value.objects.bulk_create(
        Value(recording=recording, field=field, text=text)
        for recording, text in zip(recordings, abstracts, strict=True)
    )
    for params in (*({"q": query} for query in QUERIES), {"field": "description", "value": "zena"}):
        assert (
            measure_request(guest_client, "/api/search/recordings/", **params).json()["total"] > 5
        )
