"""Book text for language model training."""

from collections.abc import Iterable, Iterator, Sequence

from timedtext.records import Word
from timedtext.tokenizer import to_wordform, tokenize
from transcribe.corpus.models.collection import Collection

# A line that shares an n-gram of this length with an excluded text is treated as quoting it.
QUOTE_WORD_COUNT = 6


def iter_book_sentences(
    collection: Collection, excluded_texts: Iterable[Sequence[Word]]
) -> Iterator[str]:
    """Yield the lines of the collection's books that do not quote any of `excluded_texts`.

    Speakers may read a book aloud, so it can contain the text of held-out or test speech.
    """
    excluded_ngrams = {
        ngram
        for words in excluded_texts
        for ngram in _iter_ngrams([word.wordform for word in words])
    }
    for text in collection.books.values_list("text", flat=True).iterator(chunk_size=1):
        for line in text.split("\n"):
            wordforms = list(map(to_wordform, tokenize(line)))
            if excluded_ngrams.isdisjoint(_iter_ngrams(wordforms)):
                yield line


def _iter_ngrams(wordforms: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield each n-gram of QUOTE_WORD_COUNT words, or the whole of a shorter text."""
    for index in range(max(len(wordforms) - QUOTE_WORD_COUNT, 0) + 1):
        yield tuple(wordforms[index : index + QUOTE_WORD_COUNT])
