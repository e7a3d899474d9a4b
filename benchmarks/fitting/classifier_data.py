"""The examples on which the error classifier is fitted, from the three training sets.

The features of each segment come from heads that were not trained on that segment.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Literal

import numpy as np

from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from aligner.fillers import build_fillers
from aligner.frames import BLOCK_SECONDS
from aligner.progress import ignore_progress
from aligner.tokenization import build_tokens
from aligner.training.augmentation import degrade_audio
from aligner.training.text_errors import TextErrorGenerator
from aligner.transcript import align_transcript, find_overlaps
from aligner.types import Passage, Token
from aligner.verification.features import VerificationFeatures
from aligner.verification.verifier import analyze_passage
from audio.decode import SAMPLE_RATE
from audio.source import InMemoryAudio
from benchmarks.fitting.trials import (
    Trial,
    build_recognizer_trial,
    generate_trials,
    sample_edit_passage,
)
from benchmarks.harness.corpora import CALLS, CZECH, KICHWA, Corpus
from benchmarks.harness.models import (
    EMISSION_CACHE,
    build_cached_emissions,
    is_in_training_split,
    load_audio,
    load_bootstrap_model,
    load_lexicon,
    load_self_trained_model,
    load_trained_model,
    read_manual_transcript,
)
from lexicon.dictionary import Lexicon
from timedtext.records import Segment

CROSSTALK_BURST_SECONDS, CROSSTALK_PROBABILITY = 1.5, 0.3
CROSSTALK_DELAY_SECONDS = 20
# Of the bursts, the fraction that a transcript records as another speaker's segment.
KNOWN_OVERLAP_FRACTION = 0.7
EXCERPT_SECONDS = 8 * BLOCK_SECONDS

type Condition = Literal["clean", "degraded", "crosstalk"]


@dataclass(frozen=True)
class DataSource:
    name: str
    model: AlignerModel
    corpus: Corpus
    paths: Sequence[Path]
    # The fraction of the segments that are used.
    fraction: float = 1.0
    condition: Condition = "clean"
    # Only this much of each recording is used.
    max_seconds: float = np.inf
    # The model was trained on these recordings' manual text, so skip the training split.
    held_out_only: bool = False


@dataclass(frozen=True)
class Example:
    source_name: str
    kind: str
    error_index: int | None
    # A few words between neighbors, rather than a whole segment.
    is_edit: bool
    features: VerificationFeatures

    @property
    def is_reference(self) -> bool:
        """Whether it is one of the correct lines that determine the flag threshold."""
        return self.kind == "correct" and not self.is_edit and self.source_name.endswith("trained")


def list_data_sources() -> Iterator[DataSource]:
    # The recordings that each self-trained model gets last about as long as a dev set.
    for corpus, pattern, fraction in (
        (CALLS, "[0-7]*", 0.9),
        (CZECH, "*-[35]", 0.9),
        (KICHWA, "*-[12]", 0.5),
    ):
        code, paths = corpus.language_code, corpus.list_recordings("train", pattern)
        model = load_self_trained_model(code, paths)
        yield DataSource(f"{code} self-trained", model, corpus, paths, fraction)
        yield DataSource(f"{code} bootstrap", load_bootstrap_model(code), corpus, paths, 0.25)
        if corpus is not KICHWA:
            excerpt_paths = paths[:4] if corpus is CALLS else paths[:1]
            source = DataSource("", model, corpus, excerpt_paths, max_seconds=EXCERPT_SECONDS)
            yield replace(source, name=f"{code} crosstalk", condition="crosstalk")
            if corpus is CZECH:
                yield replace(source, name=f"{code} degraded", condition="degraded")
    for corpus in (CZECH, KICHWA):
        name, paths = f"{corpus.language_code} trained", corpus.list_recordings("train")
        yield DataSource(name, load_trained_model(corpus), corpus, paths, held_out_only=True)


def generate_examples(source: DataSource) -> Iterator[Example]:
    lexicon, rng = load_lexicon(source.corpus.language_code), Random(0)
    # Wrong words come from the whole set.
    vocabulary = [
        token
        for path in source.corpus.list_recordings("train")
        for token in build_tokens(
            list(read_manual_transcript(path.with_suffix(".vtt")).iter_words()), lexicon
        )
    ]
    fillers = {filler.spoken for filler in build_fillers(lexicon)}
    generator = TextErrorGenerator(item for item in vocabulary if item.word.wordform not in fillers)
    for path in source.paths:
        emissions, passages = _prepare_recording(source, path, lexicon)
        tokens, end_index = [token for passage in passages for token in passage.tokens], 0
        for passage in passages:
            start_index, end_index = end_index, end_index + len(passage.tokens)
            is_seen = source.held_out_only and is_in_training_split(passage.start)
            if is_seen or rng.random() > source.fraction:
                continue
            indices = range(max(start_index, 1), min(end_index, len(tokens) - 1))
            trials = _generate_segment_trials(
                generator, emissions, passage, tokens, start_index, indices, lexicon
            )
            for trial in trials:
                analysis = analyze_passage(emissions, trial.passage)
                if analysis and all(word.phones for word in analysis.words):
                    is_edit = bool(trial.passage.before)
                    yield Example(
                        source.name, trial.kind, trial.error_index, is_edit, analysis.features
                    )


def _generate_segment_trials(
    generator: TextErrorGenerator,
    emissions: CachedEmissions,
    segment_passage: Passage,
    tokens: Sequence[Token],
    start_index: int,
    indices: range,
    lexicon: Lexicon,
) -> Iterator[Trial]:
    """Yield the trials of a whole segment, which starts at `start_index`, and of edits in it.

    One edit is anywhere. Another is where the recognizer is wrong, as most real edits are.
    """
    passages = [segment_passage]
    edit_indices = generator.rng.sample(indices, min(len(indices), 1))
    analysis = analyze_passage(emissions, segment_passage)
    if analysis and (transducer := analysis.features.transducer):
        mismatches = start_index + transducer.rows[1::2, 0].nonzero()[0]
        candidates = [index for index in mismatches.tolist() if index in indices]
        edit_indices += generator.rng.sample(candidates, min(len(candidates), 1))
    for index in edit_indices:
        passage = sample_edit_passage(generator, tokens, index)
        passages.append(
            replace(passage, overlaps=segment_passage.overlaps, fillers=segment_passage.fillers)
        )
    for passage in passages:
        yield from generate_trials(generator, passage)
    if trial := build_recognizer_trial(emissions, segment_passage, lexicon):
        yield trial


def _prepare_recording(
    source: DataSource, path: Path, lexicon: Lexicon
) -> tuple[CachedEmissions, list[Passage]]:
    """Return the emissions in the source's condition, and a passage for each aligned segment."""
    transcript = read_manual_transcript(path.with_suffix(".vtt"))
    # The margin keeps verification from reading the next block.
    segments: Sequence[Segment] = [
        segment for segment in transcript.segments if segment.end < source.max_seconds - 4
    ]
    transcript = replace(transcript, segments=tuple(segments))
    emissions = build_cached_emissions(source.model, path)
    aligned = align_transcript(emissions, transcript, lexicon, ignore_progress)
    bursts: list[tuple[float, float]] = []
    if source.condition != "clean":
        audio, bursts = _augment_audio(load_audio(path), source.condition)
        cache_key = f"{source.condition} {path}"
        emissions = CachedEmissions(source.model, audio, cache_key, EMISSION_CACHE)
    fillers = build_fillers(lexicon)
    return emissions, [
        Passage(
            segment.start,
            segment.end,
            build_tokens(segment.words, lexicon),
            overlaps=[*overlaps, *bursts],
            fillers=fillers,
        )
        for segment, overlaps in zip(aligned.segments, find_overlaps(transcript), strict=True)
        if segment.words
    ]


def _augment_audio(
    audio: InMemoryAudio, condition: Condition
) -> tuple[InMemoryAudio, list[tuple[float, float]]]:
    """Return the audio in `condition`, and the seconds of the crosstalk that is known."""
    rng = np.random.default_rng(0)
    samples, bursts = audio.read(0, audio.duration), []
    if condition == "crosstalk":
        levels = rng.random(int(audio.duration / CROSSTALK_BURST_SECONDS) + 1)
        burst_gains = levels * (levels < CROSSTALK_PROBABILITY) / CROSSTALK_PROBABILITY
        gains = np.repeat(burst_gains, int(CROSSTALK_BURST_SECONDS * SAMPLE_RATE))
        interference = np.roll(samples, CROSSTALK_DELAY_SECONDS * SAMPLE_RATE)
        samples = samples + interference * gains[: len(samples)].astype(np.float32)
        is_known = (burst_gains > 0) & (rng.random(len(levels)) < KNOWN_OVERLAP_FRACTION)
        starts = (is_known.nonzero()[0] * CROSSTALK_BURST_SECONDS).tolist()
        bursts = [(start, start + CROSSTALK_BURST_SECONDS) for start in starts]
    severity = 1 if condition == "degraded" else 0.4
    chunks = np.array_split(samples, int(audio.duration // 60) + 1)
    degraded_chunks = [degrade_audio(chunk, rng, severity) for chunk in chunks]
    return InMemoryAudio(np.concatenate(degraded_chunks)), bursts
