"""Verdict accuracy on each cases.tsv, on a degraded copy of the Czech audio, and on meetings."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torchaudio.functional import highpass_biquad, lowpass_biquad

from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from aligner.fillers import build_fillers
from aligner.types import Passage, Verdict, VerificationResult
from aligner.verification.verifier import verify_passage
from audio.decode import SAMPLE_RATE
from audio.source import InMemoryAudio
from benchmarks.harness.corpora import CZECH, Corpus
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import (
    CZECH_DEV_AUDIO,
    EMISSION_CACHE,
    build_cached_emissions,
    build_typed_tokens,
    load_audio,
    load_fillers,
    load_lexicon,
    load_self_trained_model,
)
from benchmarks.harness.paths import SHARED_DATA_DIRECTORY
from benchmarks.harness.proportions import measure_proportion
from timedtext.tokenizer import tokenize

SINGLE_WORD_ERROR_KINDS = ("swap", "drop", "add", "near")
ERROR_KINDS = ("other", *SINGLE_WORD_ERROR_KINDS, "machine")
CORRECT_KINDS = ("correct", "corrected")
TAPE_LOW_HERTZ, TAPE_HIGH_HERTZ = 300, 3400
TAPE_SNR_DECIBELS = 10
TAPE_CLIPPED_FRACTION = 0.02
FILLER_WORDS = ("uh", "um", "mm", "hmm", "mm-hmm", "eh", "ah")
# A longer pause starts a new turn.
MAX_TURN_PAUSE_SECONDS = 0.5


@dataclass(frozen=True)
class Case:
    """A row of cases.tsv: a text for a time span, which is correct or has one kind of error."""

    audio_path: Path
    start: float
    end: float
    words: list[str]
    kind: str

    def build_passage(self, code: str = "cs") -> Passage:
        tokens = build_typed_tokens(self.words, code)
        return Passage(self.start, self.end, tokens, fillers=load_fillers(code))


class Turn(NamedTuple):
    speaker: str
    start: float
    end: float
    words: list[str]


CaseResults = Sequence[tuple[Case, VerificationResult]]


def read_tsv_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def load_cases(corpus: Corpus = CZECH) -> list[Case]:
    return [
        Case(
            corpus.cases_path.with_name(row["audio"]),
            float(row["start"]),
            float(row["end"]),
            tokenize(row["text"]),
            row["kind"],
        )
        for row in read_tsv_rows(corpus.cases_path)
    ]


def verify_cases(emissions: CachedEmissions, code: str = "cs") -> CaseResults:
    """Verify the Czech cases against `emissions`."""
    return [(case, verify_passage(emissions, case.build_passage(code))) for case in load_cases()]


def verify_corpus_cases(model: AlignerModel, corpus: Corpus) -> CaseResults:
    results = []
    for case in load_cases(corpus):
        emissions = build_cached_emissions(model, case.audio_path)
        results.append((case, verify_passage(emissions, case.build_passage(corpus.language_code))))
    return results


def measure_failure_rates(
    name_prefix: str,
    results: Sequence[VerificationResult],
    rejected_target: float | None,
    not_accepted_target: float | None,
    lower_is_better: bool = True,
) -> Iterator[Measurement]:
    """Yield the percentage of `results` that are rejected, and that are rejected or flagged."""
    yield measure_proportion(
        f"{name_prefix} rejected",
        (result.verdict is Verdict.REJECTED for result in results),
        rejected_target,
        lower_is_better,
    )
    yield measure_proportion(
        f"{name_prefix} not accepted",
        (result.verdict is not Verdict.ACCEPTED for result in results),
        not_accepted_target,
        lower_is_better,
    )


def measure_verdict_rates(
    name: str, results: CaseResults, targets: Mapping[str, float]
) -> Iterator[Measurement]:
    """Yield the failure rates of each kind of case. A key of `targets` is like "swap rejected"."""
    kinds = {case.kind for case, _ in results}
    for kind in filter(kinds.__contains__, (*CORRECT_KINDS, *ERROR_KINDS)):
        yield from measure_failure_rates(
            f"{name}: {kind}",
            [result for case, result in results if case.kind == kind],
            targets.get(f"{kind} rejected"),
            targets.get(f"{kind} not accepted"),
            lower_is_better=kind in CORRECT_KINDS,
        )


def measure_error_localization(name: str, results: CaseResults) -> Measurement:
    """Return how often the text and the reference differ only at the reported word or gap."""
    references = {case.start: case.words for case, _ in results if case.kind == "correct"}
    outcomes = []
    for case, result in results:
        if (problem := result.problem) and case.kind in SINGLE_WORD_ERROR_KINDS:
            reference, text, index = references[case.start], case.words, problem.index
            text_end, reference_end = index + (case.kind != "drop"), index + (case.kind != "add")
            is_index_correct = (
                text[:index] == reference[:index] and text[text_end:] == reference[reference_end:]
            )
            is_kind_correct = (problem.kind == "missing") == (case.kind == "drop")
            outcomes.append(is_index_correct and is_kind_correct)
    return measure_proportion(f"{name}: the correct word or gap is reported", outcomes, 90)


def simulate_old_tape(model: AlignerModel, path: Path = CZECH_DEV_AUDIO) -> CachedEmissions:
    """Return the emissions after band-pass filtering, white noise and clipping.

    This is deliberately independent of the augmentation code that training uses.
    """
    clean_audio = load_audio(path)
    speech = torch.from_numpy(clean_audio.read(0, clean_audio.duration))
    for _ in range(2):
        speech = highpass_biquad(speech, SAMPLE_RATE, TAPE_LOW_HERTZ)
        speech = lowpass_biquad(speech, SAMPLE_RATE, TAPE_HIGH_HERTZ)
    noise = np.random.default_rng(0).standard_normal(len(speech), np.float32)
    noisy = speech.numpy() + noise * float(speech.std()) * 10 ** (-TAPE_SNR_DECIBELS / 20)
    clip_level = float(np.quantile(np.abs(noisy), 1 - TAPE_CLIPPED_FRACTION))
    degraded_audio = InMemoryAudio(noisy.clip(-clip_level, clip_level))
    return CachedEmissions(model, degraded_audio, f"tape of {path}", EMISSION_CACHE)


def measure_meetings() -> Iterator[Measurement]:
    """Verify each AMI turn with its filler words removed, both with and without context.

    The context is what a collection supplies: overlapping turns and filler pronunciations.
    """
    fillers = build_fillers(load_lexicon("en"), FILLER_WORDS)
    with_context, without_context = [], []
    paths = sorted((SHARED_DATA_DIRECTORY / "english" / "ami").glob("*.flac"))
    model = load_self_trained_model("en", paths)
    for path in paths:
        emissions = build_cached_emissions(model, path)
        turns = list(_split_turns(read_tsv_rows(path.with_suffix(".words.tsv"))))
        for speaker, start, end, words in turns:
            content_words = [word for word in words if word.lower() not in FILLER_WORDS]
            tokens = build_typed_tokens(content_words, "en")
            if tokens and end <= emissions.audio.duration:
                overlaps = [(turn.start, turn.end) for turn in turns if turn.speaker != speaker]
                passage = Passage(start, end, tokens, overlaps=overlaps, fillers=fillers)
                with_context.append(verify_passage(emissions, passage))
                without_context.append(verify_passage(emissions, Passage(start, end, tokens)))
    yield from measure_failure_rates("AMI: correct", with_context, 3, 15)
    yield from measure_failure_rates(
        "AMI, overlaps and fillers unknown: correct", without_context, 3, None
    )


def _split_turns(word_rows: list[dict[str, str]]) -> Iterator[Turn]:
    get_speaker = itemgetter("speaker")
    for speaker, rows in groupby(sorted(word_rows, key=get_speaker), get_speaker):
        start, end, words = 0.0, 0.0, list[str]()
        for row in rows:
            if words and float(row["start"]) - end > MAX_TURN_PAUSE_SECONDS:
                yield Turn(speaker, start, end, words)
                words = []
            start, end = start if words else float(row["start"]), float(row["end"])
            words.append(row["word"])
        yield Turn(speaker, start, end, words)
