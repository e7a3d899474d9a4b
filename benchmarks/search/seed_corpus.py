"""Seeds and indexes a synthetic Czech corpus with no audio, unless the site already has it.

Run it with `run_site_module`.
"""

import gc
import json
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise

import numpy as np
from django.db import connection

from benchmarks.search.synthetic_text import (
    WORDS_PER_RECORDING,
    load_vocabulary,
    sample_word_indexes,
)
from lexicon import languages
from lexicon.dictionary import Lexicon
from timedtext.records import Phone, Word
from transcribe.cli import BULK_GC_THRESHOLD
from transcribe.cli.progress import ProgressBar
from transcribe.corpus.models.collection import Collection, Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.services.collections import create_collection
from transcribe.corpus.word_rows import pack_words
from transcribe.operations.backup.tables import open_bulk_transaction
from transcribe.search.exceptions import IndexMissingError
from transcribe.search.selectors.indexes import get_configured_indexes
from transcribe.search.selectors.scope import SearchScope
from transcribe.search.services.rebuilding import rebuild_index
from transcribe.search.services.searching import open_search

WORD_SECONDS = 0.45
PHONE_SECONDS = 0.03
MIN_SEGMENT_WORD_COUNT, MAX_SEGMENT_WORD_COUNT = 4, 20
SPEAKER_COUNT = 200
SEGMENTS_PER_TURN = 6
INSERT_SEGMENT_SQL = (
    f'INSERT INTO {Segment._meta.db_table} (recording_id, place, start, "end", speaker_id, '
    '"rows", revision, removed, starts_paragraph) VALUES (%s, %s, %s, %s, %s, %s, 1, false, false)'
)


def _build_row_template(lexicon: Lexicon, text: str) -> tuple[str, str]:
    """Return the JSON of a word's row before and after its times.

    Calling `pack_words` for each of millions of rows would take minutes.
    """
    [variants] = lexicon.pronounce([text])
    symbols, spoken = (variants[0].phones, variants[0].spoken) if variants else ((), "")
    phones = tuple(
        Phone(symbol, index * PHONE_SECONDS, (index + 1) * PHONE_SECONDS)
        for index, symbol in enumerate(symbols)
    )
    [row] = pack_words([Word(text, 0, WORD_SECONDS, spoken=spoken, phones=phones)])
    _id, _occurrence, _start, _end, *trailing_columns = row
    return json.dumps(row.occurrence), json.dumps(trailing_columns)[1:]


def _sample_segment_bounds(word_count: int, rng: np.random.Generator) -> list[int]:
    """Return increasing word indexes from 0 to `word_count`."""
    lengths = rng.integers(MIN_SEGMENT_WORD_COUNT, MAX_SEGMENT_WORD_COUNT + 1, word_count)
    bounds = np.cumsum(lengths)
    return [0, *bounds[bounds < word_count].tolist(), word_count]


def seed_recordings(recording_count: int, word_count: int) -> Collection:
    """Create a collection of recordings with `word_count` words and two speakers each."""
    words, cumulative_probabilities = load_vocabulary()
    get_template = cache(partial(_build_row_template, Lexicon(languages.load("cs"))))
    times = [round(index * WORD_SECONDS, 2) for index in range(word_count + 1)]
    time_columns = [f"{start}, {end}" for start, end in pairwise(times)]
    rng = np.random.default_rng(0)
    with open_bulk_transaction(), connection.cursor() as cursor:
        collection = create_collection("Benchmark", "cs")
        collection.visibility = Visibility.LISTEN
        collection.save()
        all_speaker_ids = [
            collection.speakers.create(name=f"Person {index}").pk for index in range(SPEAKER_COUNT)
        ]
        for recording_index in range(recording_count):
            recording = collection.recordings.create(
                title=f"Recording {recording_index}", checksum=f"{recording_index:x}", revision=1
            )
            word_indexes = sample_word_indexes(
                recording_index, cumulative_probabilities, word_count
            )
            word_templates = (get_template(words[word_index]) for word_index in word_indexes)
            rows = [
                f"[{index + 1}, {occurrence}, {time_columns[index]}, {trailing_columns}"
                for index, (occurrence, trailing_columns) in enumerate(word_templates)
            ]
            bounds = _sample_segment_bounds(word_count, rng)
            speaker_ids = rng.choice(all_speaker_ids, 2, replace=False).tolist()
            segment_values = [
                (
                    recording.pk,
                    round(times[start_index] * 100),
                    times[start_index],
                    times[end_index],
                    speaker_ids[segment_index // SEGMENTS_PER_TURN % 2],
                    f"[{', '.join(rows[start_index:end_index])}]",
                )
                for segment_index, (start_index, end_index) in enumerate(pairwise(bounds))
            ]
            cursor.executemany(INSERT_SEGMENT_SQL, segment_values)
    return collection


def is_index_up_to_date() -> bool:
    if get_configured_indexes().filter(live=True).exists():
        scope = SearchScope(Collection.objects.all())
        with suppress(IndexMissingError), open_search("a", scope) as search:
            return bool(search.get_page().hits) and not search.stale_recording_count
    return False


def main(corpus_word_count: int) -> None:
    gc.set_threshold(BULK_GC_THRESHOLD)
    if not Collection.objects.exists():
        collection = seed_recordings(corpus_word_count // WORDS_PER_RECORDING, WORDS_PER_RECORDING)
        # The benchmark searches without an account.
        collection.recordings.update(status=Recording.Status.PUBLISHED)
    if not is_index_up_to_date():
        rebuild_index(ProgressBar().start_step("Indexing the corpus, once"))
