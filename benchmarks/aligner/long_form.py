"""Alignment of untimed text: four hours of it, and with a missing and an extra paragraph."""

import resource
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import count, takewhile
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from aligner.progress import ignore_progress
from aligner.transcript import align_transcript
from audio.decode import SAMPLE_RATE
from audio.source import InMemoryAudio
from audio.types import Waveform
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import (
    CZECH_DEV_AUDIO,
    CZECH_DEV_TRANSCRIPT,
    CZECH_TRAIN_DIRECTORY,
    EMISSION_CACHE,
    EMISSION_CACHE_BYTES,
    is_segment_accepted,
    load_audio,
    load_lexicon,
    read_manual_transcript,
)
from benchmarks.harness.proportions import measure_proportion
from timedtext.records import Segment, Transcript

SECONDS_PER_HOUR = 3600
TOLERANCE_SECONDS = 0.3
MUSIC_SECONDS = 60
# Segment indexes in dev.vtt: those that are deleted, and where text and music are inserted.
DELETED_INDEXES = range(40, 55)
EXTRA_TEXT_INDEX = 250
MUSIC_INDEX = 330
EXTRA_SEGMENT_COUNT = 15


class LoopedAudio:
    """An `AudioSource` that repeats `source` for `duration` seconds."""

    def __init__(self, source: InMemoryAudio, duration: float) -> None:
        self._samples = source.read(0, source.duration)
        self.duration = duration

    def read(self, start: float, end: float) -> Waveform:
        indexes = np.arange(round(start * SAMPLE_RATE), round(end * SAMPLE_RATE))
        is_in_range = (indexes >= 0) & (indexes < self.duration * SAMPLE_RATE)
        return np.where(is_in_range, self._samples[indexes % len(self._samples)], np.float32(0))


def measure_four_hours(model: AlignerModel) -> list[Measurement]:
    """Run in a new process, so that the peak memory is that of this task alone."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measure_four_hours_in_process, model).result()


def _measure_four_hours_in_process(model: AlignerModel) -> list[Measurement]:
    source = load_audio(CZECH_DEV_AUDIO)
    source_segments = read_manual_transcript(CZECH_DEV_TRANSCRIPT).segments
    looped_segments = (
        _shift_segment(segment, repetition * source.duration)
        for repetition in count()
        for segment in source_segments
    )
    reference = list(takewhile(lambda segment: segment.end < 4 * SECONDS_PER_HOUR, looped_segments))
    cpu_seconds = []
    with TemporaryDirectory() as cache_directory:
        # The first run fills the emission cache, so the other two time only the search.
        for hours in (4, 1, 4):
            segments = [segment for segment in reference if segment.end < hours * SECONDS_PER_HOUR]
            audio = LoopedAudio(source, segments[-1].end)
            cache = BlockCache(Path(cache_directory), EMISSION_CACHE_BYTES)
            emissions = CachedEmissions(model, audio, "looped", cache)
            start_time = time.process_time()
            aligned = _align_without_times(emissions, segments)
            cpu_seconds.append(time.process_time() - start_time)
    uncached_seconds, one_hour_seconds, four_hour_seconds = cpu_seconds
    peak_gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    search_ratio = four_hour_seconds / one_hour_seconds
    outcomes = map(_is_aligned_correctly, aligned, reference, strict=False)
    return [
        Measurement("4 h untimed: peak memory (GB)", peak_gigabytes, 3, lower_is_better=True),
        Measurement("4 h untimed: CPU time (s)", uncached_seconds),
        Measurement("4 h untimed: search time relative to 1 h", search_ratio),
        measure_proportion("4 h untimed: lines aligned correctly", outcomes),
    ]


def measure_imperfect_transcript(model: AlignerModel) -> Iterator[Measurement]:
    speech = load_audio(CZECH_DEV_AUDIO)
    segments = list(read_manual_transcript(CZECH_DEV_TRANSCRIPT).segments)
    music_start = segments[MUSIC_INDEX].start
    samples = np.concatenate(
        [speech.read(0, music_start), _generate_music(), speech.read(music_start, speech.duration)]
    )
    segments[MUSIC_INDEX:] = [
        _shift_segment(segment, MUSIC_SECONDS) for segment in segments[MUSIC_INDEX:]
    ]
    reference = [*segments[: DELETED_INDEXES.start], *segments[DELETED_INDEXES.stop :]]
    unrelated_transcript = read_manual_transcript(CZECH_TRAIN_DIRECTORY / "train-1.vtt")
    extra_segments = unrelated_transcript.segments[:EXTRA_SEGMENT_COUNT]
    insert_index = EXTRA_TEXT_INDEX - len(DELETED_INDEXES)

    emissions = CachedEmissions(model, InMemoryAudio(samples), "dev with music", EMISSION_CACHE)
    aligned = _align_without_times(
        emissions, [*reference[:insert_index], *extra_segments, *reference[insert_index:]]
    )
    aligned_extra = [aligned.pop(insert_index) for _ in extra_segments]
    gap_neighbors = aligned[DELETED_INDEXES.start - 1 : DELETED_INDEXES.start + 1]
    name = "untimed, with music and a paragraph missing and one extra"
    outcomes = map(_is_aligned_correctly, aligned, reference, strict=True)
    yield measure_proportion(f"{name}: lines aligned correctly", outcomes)
    yield measure_proportion(f"{name}: spoken lines marked", map(_is_marked, aligned))
    yield measure_proportion(f"{name}: extra lines marked", map(_is_marked, aligned_extra))
    yield measure_proportion(
        f"{name}: lines next to the gap marked", map(_is_marked, gap_neighbors)
    )


def _shift_segment(segment: Segment, seconds: float) -> Segment:
    return replace(segment, start=segment.start + seconds, end=segment.end + seconds)


def _align_without_times(emissions: CachedEmissions, segments: Sequence[Segment]) -> list[Segment]:
    untimed_segments = tuple(
        Segment(0, 0, tuple(replace(word, start=0, end=0) for word in segment.words))
        for segment in segments
    )
    transcript = Transcript(untimed_segments, timed=False)
    aligned = align_transcript(emissions, transcript, load_lexicon("cs"), ignore_progress)
    return list(aligned.segments)


def _is_aligned_correctly(aligned: Segment, reference: Segment) -> bool:
    min_start, max_end = reference.start - TOLERANCE_SECONDS, reference.end + TOLERANCE_SECONDS
    return min_start <= aligned.start < aligned.end <= max_end


def _is_marked(segment: Segment) -> bool:
    return not is_segment_accepted(segment)


def _generate_music() -> Waveform:
    """Return MUSIC_SECONDS of decaying major chords, two per second, at SAMPLE_RATE."""
    times = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    semitones = np.random.default_rng(0).integers(24, size=2 * MUSIC_SECONDS)
    partials = np.outer((1, 1.25, 1.5), np.arange(1, 6)).ravel()
    chords = [
        (np.sin(2 * np.pi * np.outer(times, root_hertz * partials)) / partials).sum(1)
        for root_hertz in 110 * 2 ** (semitones / 12)
    ]
    return np.asarray(0.04 * np.array(chords) * np.exp(-4 * times), np.float32).ravel()
