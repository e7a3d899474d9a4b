import os
import subprocess
import sys

import numpy as np
import pytest

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.acoustic.encoder import WhisperEncoder
from aligner.acoustic.precision import FLOAT32_BACKEND
from aligner.checkpoint import AlignerModel
from audio.source import InMemoryAudio
from tests.tiny_aligner import get_tiny_model_directory

VERIFY_FROM_CACHE_SCRIPT = """
import sys, types
from pathlib import Path
from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from aligner.types import Passage
from aligner.verification.verifier import verify_passage
audio = types.SimpleNamespace(duration=149.0)
cache = BlockCache(Path(sys.argv[2]), 10**8)
source = CachedEmissions(AlignerModel.load(Path(sys.argv[1])), audio, "demo", cache)
print(verify_passage(source, Passage(0.3, 3.0, [])).problem.kind, "torch" in sys.modules)
"""


@pytest.fixture
def empty_cache(tmp_path):
    return BlockCache(tmp_path, 10**8)


@pytest.fixture
def emission_source(bootstrap_model, demo_audio, empty_cache):
    return CachedEmissions(bootstrap_model, demo_audio, "demo", empty_cache)


def test_prefetch_computes_only_the_requested_blocks(emission_source):
    assert emission_source.has_missing_blocks(30, 31)
    emission_source.prefetch_emissions(30, 31)
    missing = [emission_source.has_missing_blocks(start, start + 1) for start in (0, 30, 54, 60)]
    assert missing == [True, False, False, True]
    assert not emission_source.has_missing_blocks(1000, 2000)


def test_cached_emissions_equal_computed_ones_across_a_block_boundary(emission_source):
    computed = emission_source.get_emissions(1390, 1420)
    cached = emission_source.get_emissions(1390, 1420)
    assert (len(computed.ctc_log_probs), len(computed.timing_log_likelihoods)) == (30, 60)
    assert np.exp(computed.ctc_log_probs).sum(axis=1) == pytest.approx(1, abs=0.01)
    assert all(map(np.array_equal, computed, cached, strict=True))


def test_truncated_block_is_recomputed(emission_source, empty_cache):
    expected = emission_source.get_emissions(100, 200).ctc_log_probs
    os.truncate(next(empty_cache.directory.iterdir()), 1000)
    assert np.array_equal(emission_source.get_emissions(100, 200).ctc_log_probs, expected)


def test_cache_key_depends_on_audio_key_and_model_version(emission_source, empty_cache):
    model, audio = emission_source.model, emission_source.audio
    emission_source.prefetch_emissions(0, 1)
    retrained_model = AlignerModel(model.encoder, model.inventory, model.weights, model.thresholds)
    assert CachedEmissions(model, audio, "other", empty_cache).has_missing_blocks(0, 1)
    assert CachedEmissions(retrained_model, audio, "demo", empty_cache).has_missing_blocks(0, 1)


def test_empty_audio_has_no_emissions(bootstrap_model, empty_cache):
    audio = InMemoryAudio(np.zeros(0, np.float32))
    source = CachedEmissions(bootstrap_model, audio, "", empty_cache)
    assert len(source.get_emissions(0, 100).ctc_log_probs) == 0


def test_full_cache_evicts_the_least_recently_read_block(tmp_path):
    cache, block = BlockCache(tmp_path, 7000), np.zeros((100, 10), np.float16).tobytes()
    for timestamp, key in enumerate("abc"):
        cache.write_block(key, block)
        os.utime(tmp_path / key, (timestamp, timestamp))
    cache.read_block("a")
    cache.write_block("d", block)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "c", "d"]


def test_verifying_from_cache_needs_neither_torch_nor_audio(emission_source, empty_cache):
    emission_source.prefetch_emissions(0, 10)
    arguments = [get_tiny_model_directory("en"), empty_cache.directory]
    command = [sys.executable, "-c", VERIFY_FROM_CACHE_SCRIPT, *arguments]
    assert subprocess.check_output(command, text=True).split() == ["missing", "False"]


def test_batching_backend_also_caches_the_following_blocks(emission_source, monkeypatch):
    backend = FLOAT32_BACKEND._replace(batch_size=2)
    monkeypatch.setattr("aligner.acoustic.precision.select_backend", lambda: backend)
    encoder = WhisperEncoder(emission_source.model.encoder, backend)
    monkeypatch.setattr("aligner.acoustic.encoder.load_encoder", lambda _name: encoder)
    first = emission_source.get_emissions(5600, 5610)
    emission_source.prefetch_emissions(112, 113)
    monkeypatch.delattr("aligner.acoustic.encoder.compute_feature_batch")
    assert np.array_equal(emission_source.get_emissions(5600, 5610)[0], first[0])
    assert len(emission_source.get_emissions(7000, 7010).ctc_log_probs) == 10
