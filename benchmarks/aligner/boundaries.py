"""Word and phone boundary error on TIMIT."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from aligner.checkpoint import AlignerModel
from aligner.progress import ignore_progress
from aligner.training.adaptation import adapt_timing_head
from aligner.training.config import TrainingConfig
from benchmarks.aligner.verdicts import read_tsv_rows
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import (
    align_words,
    build_cached_emissions,
    load_audio,
    load_lexicon,
    read_manual_transcript,
)
from benchmarks.harness.paths import SHARED_DATA_DIRECTORY
from benchmarks.harness.proportions import Z_95, measure_proportion
from timedtext.records import Phone, Word

ENGLISH_DIRECTORY = SHARED_DATA_DIRECTORY / "english"
TIMIT_SILENCE_LABELS = ("h#", "pau", "epi")
TARGET_WORD_ERROR_MS = 18.7
TARGET_PERCENT_WITHIN_50_MS = 92


class Annotation(NamedTuple):
    start: float
    end: float
    label: str


def measure_timit_boundaries(bootstrap_model: AlignerModel) -> Iterator[Measurement]:
    lexicon = load_lexicon("en")
    transcripts = {
        path: read_manual_transcript(path.with_suffix(".txt"))
        for path in sorted(ENGLISH_DIRECTORY.glob("timit/*.flac"))
    }
    recordings = [(load_audio(path), transcript) for path, transcript in transcripts.items()]
    adapted_model = adapt_timing_head(
        bootstrap_model, recordings, lexicon, TrainingConfig(), ignore_progress
    )
    for name, model in (("TIMIT, bootstrap", bootstrap_model), ("TIMIT, adapted", adapted_model)):
        words_by_filename = {
            path.name: align_words(build_cached_emissions(model, path), transcript, "en")
            for path, transcript in transcripts.items()
        }
        yield from measure_boundary_errors(name, words_by_filename)


def measure_boundary_errors(
    name: str, words_by_filename: Mapping[str, Sequence[Word]]
) -> Iterator[Measurement]:
    """Compare the aligned words and phones of each audio file with TIMIT's annotations."""
    yield from measure_word_errors(
        name, words_by_filename, TARGET_WORD_ERROR_MS, TARGET_PERCENT_WITHIN_50_MS
    )
    word_annotations = _load_annotations("timit-words.tsv")
    phone_annotations = _load_annotations("timit-phones.tsv")
    phone_errors = [
        _compute_phone_errors(
            words, word_annotations[filename], _merge_stop_closures(phone_annotations[filename])
        )
        for filename, words in words_by_filename.items()
    ]
    yield _measure_mean_error(f"{name}: phone-boundary error (ms)", phone_errors, None)
    yield measure_proportion(
        f"{name}: phone boundaries within 20 ms",
        (error <= 0.02 for error in chain.from_iterable(phone_errors)),
    )


def measure_word_errors(
    name: str,
    words_by_filename: Mapping[str, Sequence[Word]],
    target_error_ms: float,
    target_percent: float | None,
) -> Iterator[Measurement]:
    errors = [
        _compute_errors(words_by_filename[filename], reference_words)
        for filename, reference_words in _load_annotations("timit-words.tsv").items()
    ]
    yield _measure_mean_error(f"{name}: word-boundary error (ms)", errors, target_error_ms)
    yield measure_proportion(
        f"{name}: word boundaries within 50 ms",
        (error <= 0.05 for error in chain.from_iterable(errors)),
        target_percent,
    )


def _compute_errors(aligned: Sequence[Word | Phone], reference: list[Annotation]) -> list[float]:
    """Return the absolute error, in seconds, of each start and each end."""
    errors: list[float] = []
    for actual, expected in zip(aligned, reference, strict=True):
        errors += abs(actual.start - expected.start), abs(actual.end - expected.end)
    return errors


def _compute_phone_errors(
    words: Sequence[Word], reference_words: list[Annotation], reference_phones: list[Annotation]
) -> list[float]:
    errors = []
    for word, reference_word in zip(words, reference_words, strict=True):
        expected_phones = [
            phone
            for phone in reference_phones
            if reference_word.start <= (phone.start + phone.end) / 2 < reference_word.end
        ]
        # The correspondence is unambiguous only if the phone counts are equal.
        if len(expected_phones) == len(word.phones):
            errors += _compute_errors(word.phones, expected_phones)
    return errors


def _load_annotations(filename: str) -> dict[str, list[Annotation]]:
    all_rows = read_tsv_rows(ENGLISH_DIRECTORY / filename)
    return {
        audio: [Annotation(float(row["start"]), float(row["end"]), row["label"]) for row in rows]
        for audio, rows in groupby(all_rows, lambda row: row["audio"])
    }


def _merge_stop_closures(phones: list[Annotation]) -> list[Annotation]:
    """Drop silences, and merge each stop with its closure, which TIMIT annotates separately."""
    merged: list[Annotation] = []
    for phone in phones:
        if phone.label in TIMIT_SILENCE_LABELS:
            continue
        closure_label = {"ch": "t", "jh": "d"}.get(phone.label, phone.label) + "cl"
        if merged and merged[-1].label == closure_label:
            phone = phone._replace(start=merged.pop().start)
        merged.append(phone)
    return merged


def _measure_mean_error(
    name: str, errors_by_sentence: Sequence[Sequence[float]], target_ms: float | None
) -> Measurement:
    """Return the mean in milliseconds. Its interval treats sentences as the independent units."""
    sums = np.array(list(map(sum, errors_by_sentence)))
    counts = np.array(list(map(len, errors_by_sentence)))
    mean = 1000 * sums.sum() / counts.sum()
    margin = Z_95 * np.linalg.norm(1000 * sums - mean * counts) / counts.sum()
    note = f"{counts.sum()} boundaries [{mean - margin:.1f}, {mean + margin:.1f}]"
    return Measurement(name, round(float(mean), 2), target_ms, lower_is_better=True, note=note)
