"""Czech pronunciation accuracy on WikiPron, and speed, with eSpeak NG as the baseline."""

import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.harness.measurement import Measurement
from benchmarks.harness.paths import CZECH_WORD_FREQUENCIES, SHARED_DATA_DIRECTORY
from lexicon import languages
from lexicon.dictionary import Entry, Lexicon
from lexicon.espeak.library import phonemize_text
from lexicon.ipa import Phones

ReferenceDictionary = dict[str, set[Phones]]
PronounceFunction = Callable[[str], list[Phones]]

CZECH = languages.load("cs")
LEXICON_ENTRY_COUNT = 100_000
LEXICON_LOOKUP_COUNT = 5000


def load_held_out_reference(data_directory: Path) -> ReferenceDictionary:
    """Return the third of WikiPron's lower-case words that is held out from rule development."""
    reference = defaultdict(set)
    text = (data_directory / "czech/words/wikipron.tsv").read_text(encoding="utf-8")
    for line in text.splitlines():
        word, ipa = line.split("\t")
        if word.islower() and zlib.crc32(word.encode()) % 3 == 0:
            # WikiPron writes a diphthong as two symbols.
            reference[word].add(CZECH.map_to_inventory(ipa.replace(" u̯", "u̯").split()))
    return reference


def compute_agreement(
    pronounce_word: PronounceFunction, reference: ReferenceDictionary, top_k: int | None = 1
) -> float:
    """Return the percentage of words with a reference variant in the `top_k`, or in any if None."""
    match_count = sum(
        not expected.isdisjoint(pronounce_word(word)[:top_k])
        for word, expected in reference.items()
    )
    return 100 * match_count / len(reference)


def pronounce_with_espeak(word: str) -> list[Phones]:
    symbols = (symbol for part in phonemize_text(word, "cs") for symbol in part)
    return [CZECH.map_to_inventory(symbols)]


def measure_words_per_second(pronounce_word: PronounceFunction, words: list[str]) -> float:
    start_time = time.process_time()
    for word in words:
        pronounce_word(word)
    return len(words) / (time.process_time() - start_time)


def measure_large_lexicon(words: list[str]) -> Iterator[Measurement]:
    wordforms = [word + suffix for suffix in ("", "x") for word in words][:LEXICON_ENTRY_COUNT]
    entries = [Entry(index, wordform, ("a",)) for index, wordform in enumerate(wordforms)]
    start_time = time.process_time()
    lexicon = Lexicon(CZECH, entries=entries)
    build_seconds = time.process_time() - start_time
    start_time = time.process_time()
    lexicon.pronounce(words[:LEXICON_LOOKUP_COUNT])
    lookup_seconds = time.process_time() - start_time
    yield Measurement(f"Seconds to build a lexicon of {len(entries):,} entries", build_seconds)
    yield Measurement("Words a second through that lexicon", LEXICON_LOOKUP_COUNT / lookup_seconds)


def run_benchmark() -> Iterator[Measurement]:
    words = CZECH_WORD_FREQUENCIES.read_text(encoding="utf-8").split()[::2]
    speed = measure_words_per_second(CZECH.pronounce_word, words)
    note = f"{len(words):,} distinct words, all variants, CPU time"
    yield Measurement("Czech words a second", speed, 50_000, note=note)
    baseline_speed = measure_words_per_second(pronounce_with_espeak, words)
    yield Measurement("eSpeak NG words a second", baseline_speed)

    reference = load_held_out_reference(SHARED_DATA_DIRECTORY)
    agreement = compute_agreement(CZECH.pronounce_word, reference)
    yield Measurement("WikiPron first, %", agreement, 97, note=f"{len(reference):,} held-out words")
    any_variant_agreement = compute_agreement(CZECH.pronounce_word, reference, top_k=None)
    yield Measurement("WikiPron among the variants, %", any_variant_agreement)
    baseline_agreement = compute_agreement(pronounce_with_espeak, reference)
    yield Measurement("eSpeak NG: WikiPron first, %", baseline_agreement)
    yield from measure_large_lexicon(words)
