"""CPU time of a verdict, and of uncached alignment against torchaudio's forced alignment."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torchaudio.functional import forced_align
from transformers import AutoModelForCTC, AutoTokenizer

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from aligner.progress import ignore_progress
from aligner.transcript import align_transcript
from aligner.verification.verifier import verify_passage
from audio.source import InMemoryAudio
from benchmarks.aligner.verdicts import load_cases
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import (
    EMISSION_CACHE_BYTES,
    disable_feature_cache,
    load_audio,
    load_lexicon,
    read_manual_transcript,
)
from benchmarks.harness.paths import SHARED_DATA_DIRECTORY
from timedtext.records import Segment, Transcript

BASELINE_MODEL = "facebook/wav2vec2-base-960h"
LJSPEECH_DIRECTORY = SHARED_DATA_DIRECTORY / "english" / "ljspeech"
SENTENCE_COUNT = 24


@contextmanager
def use_single_thread() -> Iterator[None]:
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(thread_count)


def measure_verdict_time(emissions: CachedEmissions) -> Iterator[Measurement]:
    passages = [case.build_passage() for case in load_cases() if case.kind == "correct"]
    emissions.prefetch_emissions(0, emissions.audio.duration)
    # The first verdict loads the transducer.
    verify_passage(emissions, passages.pop())
    times_ms = []
    for passage in passages:
        start_time = time.process_time()
        verify_passage(emissions, passage)
        times_ms.append(1000 * (time.process_time() - start_time))
    for name, quantile in (("median", 0.5), ("p95", 0.95)):
        value = float(np.quantile(times_ms, quantile))
        yield Measurement(f"verdict with times from cached emissions: {name} (ms)", value)


def measure_emission_speed(model: AlignerModel) -> Iterator[Measurement]:
    """Time the alignment of timed segments on one thread, excluding model loading."""
    audio, all_segments = _concatenate_ljspeech()
    baseline = AutoModelForCTC.from_pretrained(BASELINE_MODEL)
    tokenizer = AutoTokenizer.from_pretrained(BASELINE_MODEL)

    def align_with_doslova(segments: tuple[Segment, ...]) -> None:
        with TemporaryDirectory() as cache_directory:
            cache = BlockCache(Path(cache_directory), EMISSION_CACHE_BYTES)
            emissions = CachedEmissions(model, audio, "speech", cache)
            align_transcript(emissions, Transcript(segments), load_lexicon("en"), ignore_progress)

    @torch.inference_mode()
    def align_with_baseline(segments: tuple[Segment, ...]) -> None:
        for segment in segments:
            samples = torch.from_numpy(audio.read(segment.start, segment.end))
            log_probs = baseline(samples[None]).logits.log_softmax(-1)
            text = " ".join(word.wordform for word in segment.words).upper()
            forced_align(log_probs, torch.tensor([tokenizer(text).input_ids]))

    speeds = []
    with use_single_thread(), disable_feature_cache():
        for name, align_segments in (
            ("Doslova", align_with_doslova),
            ("wav2vec2-base and torchaudio", align_with_baseline),
        ):
            # Warm up.
            align_segments(all_segments[:1])
            start_time = time.process_time()
            align_segments(all_segments)
            speeds.append(audio.duration / (time.process_time() - start_time))
            yield Measurement(f"uncached alignment, {name} (audio s per CPU s)", speeds[-1])
    doslova_speed, baseline_speed = speeds
    speedup = doslova_speed / baseline_speed
    yield Measurement("uncached alignment: times faster than wav2vec2-base", speedup, 3)


def _concatenate_ljspeech() -> tuple[InMemoryAudio, tuple[Segment, ...]]:
    """Return LJ Speech sentences as one recording, with a segment for each."""
    waveforms, segments, start = [], [], 0.0
    for path in sorted(LJSPEECH_DIRECTORY.glob("*.flac"))[:SENTENCE_COUNT]:
        clip = load_audio(path)
        waveforms.append(clip.read(0, clip.duration))
        words = tuple(read_manual_transcript(path.with_suffix(".txt")).iter_words())
        segments.append(Segment(start, start + clip.duration, words))
        start += clip.duration
    return InMemoryAudio(np.concatenate(waveforms)), tuple(segments)
