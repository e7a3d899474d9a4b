import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aligner.training.packing import TrainingSpan, pack_spans, split_spans
from aligner.training.windows import sample_blocks
from audio.decode import SAMPLE_RATE
from audio.source import InMemoryAudio
from tests.aligner.synthetic_emissions import make_token
from timedtext.spans import sum_durations

# Each sample's value is its time in seconds.
RAMP_AUDIO = InMemoryAudio(np.arange(200 * SAMPLE_RATE, dtype=np.float32) / SAMPLE_RATE)


def get_times(spans):
    return [(span.start, span.end) for span in spans]


@given(st.lists(st.tuples(st.floats(0, 170), st.floats(0.1, 20)), max_size=12))
def test_packed_passage_covers_the_audio_of_its_span(starts_and_durations):
    spans = [
        TrainingSpan(RAMP_AUDIO, start, start + duration, [])
        for start, duration in sorted(starts_and_durations)
    ]
    source_times = [
        float(window.samples[round(time * SAMPLE_RATE)])
        for window in pack_spans(spans)
        for passage in window.passages
        for time in (passage.start, passage.end)
    ]
    expected_times = [time for span in spans for time in (span.start, span.end)]
    assert source_times == pytest.approx(expected_times, abs=1e-3)


def test_split_removes_wildcards():
    tokens = [make_token("ta", 1, 2), make_token("[noise]", 2, 3), make_token("do", 3, 4)]
    spans = split_spans([TrainingSpan(RAMP_AUDIO, 0.5, 4.5, tokens)])
    assert get_times(spans) == [(0.5, 2), (3, 4.5)]


def test_long_span_is_split_at_its_longest_pause():
    tokens = [make_token("ta", start, start + 0.9) for start in (*range(12), *range(14, 30))]
    spans = split_spans([TrainingSpan(RAMP_AUDIO, 0, 30, tokens)])
    assert get_times(spans) == [(0, 11.9), (14, 30)]


def test_sample_covers_the_whole_range_of_a_large_corpus():
    spans = [TrainingSpan(RAMP_AUDIO, start, start + 10, []) for start in range(0, 360_000, 28)]
    sampled_spans = sample_blocks(spans, 3600, seed=0)
    assert sum_durations(sampled_spans) == 3600
    assert sampled_spans[0].start < 10_000 < 350_000 < sampled_spans[-1].start
