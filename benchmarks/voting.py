"""Voting on czech/dev with no manual data, against each recognizer alone."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.harness.drafts import (
    PARAKEET,
    TURBO,
    build_wer_measurement,
    load_draft,
    measure_wer_difference,
    score_dev_transcript,
)
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import (
    CZECH_DEV_AUDIO,
    CZECH_DEV_DIRECTORY,
    CZECH_DEV_TRANSCRIPT,
    build_cached_emissions,
    load_bootstrap_model,
    load_lexicon,
)
from benchmarks.harness.proportions import measure_proportion
from benchmarks.harness.roc import compute_roc_area
from recognizer.voting.combination import Acoustics, combine_transcripts
from scoring.alignment.align import DEFAULT_CONVENTIONS
from scoring.diff import find_matches
from scoring.normalization.normalizer import Normalizer
from scoring.profiles import load_builtin_profile
from scoring.report import Score
from timedtext.formats.registry import read_transcript
from timedtext.records import Transcript

TARGET_WER_PERCENT = 11
TARGET_ROC_AREA = 0.92
# The editor shades a word whose confidence is below this.
DOUBTFUL_THRESHOLD = 0.5
RESAMPLE_COUNT = 1000


def load_acoustics(audio_path: Path) -> Acoustics:
    """Use the bootstrap aligner, which is trained on synthetic speech alone."""
    emissions = build_cached_emissions(load_bootstrap_model("cs"), audio_path)
    return Acoustics(emissions, load_lexicon("cs"))


def normalize_texts(texts: Sequence[str]) -> list[list[str]]:
    """Return the scored words of each text under the profile `cs`."""
    return list(map(Normalizer(load_builtin_profile("cs"), DEFAULT_CONVENTIONS), texts))


def load_reference_words(path: Path) -> list[str]:
    texts = [segment.text for segment in read_transcript(path).segments]
    return [word for words in normalize_texts(texts) for word in words]


def label_words(occurrences: Sequence[str], reference: Sequence[str]) -> list[bool | None]:
    """Return whether each word is correct. A word that the profile does not score gets None."""
    word_lists = normalize_texts(occurrences)
    hypothesis = [word for words in word_lists for word in words]
    correct_indexes = {index for index, _ in find_matches(hypothesis, reference)}
    is_correct = (index in correct_indexes for index in range(len(hypothesis)))
    return [all(list(islice(is_correct, len(words)))) if words else None for words in word_lists]


def measure_confidence(
    name: str, transcript: Transcript, target: float | None
) -> Iterator[Measurement]:
    """The interval of the area under the ROC curve resamples segments."""
    words = [
        (index, word) for index, segment in enumerate(transcript.segments) for word in segment.words
    ]
    reference = load_reference_words(CZECH_DEV_TRANSCRIPT)
    labels = label_words([word.occurrence for _, word in words], reference)
    rows = [
        (segment_index, word.confidence or 0.0, label)
        for (segment_index, word), label in zip(words, labels, strict=True)
        if label is not None
    ]
    segment_indexes, confidences, is_correct = map(np.array, zip(*rows, strict=True))
    rng, segment_count, samples = np.random.default_rng(0), len(transcript.segments), []
    for _ in range(RESAMPLE_COUNT):
        counts = np.bincount(rng.integers(segment_count, size=segment_count), None, segment_count)
        indexes = np.repeat(np.arange(len(rows)), counts[segment_indexes])
        samples.append(compute_roc_area(confidences[indexes], is_correct[indexes]))
    low, high = np.percentile(samples, [2.5, 97.5])
    area = compute_roc_area(confidences, is_correct)
    yield Measurement(f"{name}: ROC area", area, target, note=f"[{low:.3f}, {high:.3f}]")
    is_doubtful = confidences < DOUBTFUL_THRESHOLD
    yield measure_proportion(f"{name}: wrong words shaded", is_doubtful[~is_correct].tolist())
    yield measure_proportion(f"{name}: correct words shaded", is_doubtful[is_correct].tolist())


def repeat_transcript(transcript: Transcript, count: int, period_seconds: float) -> Transcript:
    segments = []
    for offset in (index * period_seconds for index in range(count)):
        for segment in transcript.segments:
            words = tuple(
                replace(word, start=word.start + offset, end=word.end + offset)
                for word in segment.words
            )
            start, end = segment.start + offset, segment.end + offset
            segments.append(replace(segment, start=start, end=end, words=words))
    return replace(transcript, segments=tuple(segments))


def measure_speed() -> Iterator[Measurement]:
    """Repeat the drafts. That is the harder case, in which no n-gram is unique."""
    drafts = list(load_parakeet_and_small().values())
    period_seconds = max(draft.end for draft in drafts)
    for count in (9, 36):
        transcripts = [repeat_transcript(draft, count, period_seconds) for draft in drafts]
        start_time = time.process_time()
        combine_transcripts(transcripts, "cs")
        name = f"vote of two, {count * period_seconds / 3600:.0f} hours (CPU s)"
        yield Measurement(name, time.process_time() - start_time)


def measure_combination(
    name: str, combined: Transcript, baseline: Score, target_wer_percent: float | None
) -> Iterator[Measurement]:
    """`baseline` is the first system's score. Without a WER target, the ROC area has none."""
    score = score_dev_transcript(combined)
    measurement = build_wer_measurement(name, score)
    yield replace(measurement, target=target_wer_percent, lower_is_better=True)
    yield measure_wer_difference(f"{name}: minus the first (points)", score, baseline)
    yield from measure_confidence(name, combined, TARGET_ROC_AREA if target_wer_percent else None)


def measure_vote(drafts: dict[str, Transcript], has_targets: bool) -> Iterator[Measurement]:
    """Vote without and with the audio, and compare with the first of `drafts`."""
    scores = {name: score_dev_transcript(draft) for name, draft in drafts.items()}
    for name, draft in drafts.items():
        yield build_wer_measurement(name, scores[name])
        yield from measure_confidence(name, draft, None)
    baseline, target = next(iter(scores.values())), TARGET_WER_PERCENT if has_targets else None
    for suffix, acoustics in {"": None, " + audio": load_acoustics(CZECH_DEV_AUDIO)}.items():
        combined = combine_transcripts(list(drafts.values()), "cs", acoustics)
        yield from measure_combination(" + ".join(drafts) + suffix, combined, baseline, target)


def load_parakeet_and_small() -> dict[str, Transcript]:
    small = read_transcript(CZECH_DEV_DIRECTORY / "dev.whisper-small.json")
    return {PARAKEET: load_draft(PARAKEET, CZECH_DEV_AUDIO), "whisper-small": small}


def measure_vote_with_small() -> Iterator[Measurement]:
    return measure_vote(load_parakeet_and_small(), has_targets=False)


def measure_vote_with_turbo() -> Iterator[Measurement]:
    drafts = {name: load_draft(name, CZECH_DEV_AUDIO) for name in (TURBO, PARAKEET)}
    return measure_vote(drafts, has_targets=True)


ROWS = {"small": measure_vote_with_small, "speed": measure_speed, "turbo": measure_vote_with_turbo}


def run_benchmark() -> Iterator[Measurement]:
    for measure_row in ROWS.values():
        yield from measure_row()
