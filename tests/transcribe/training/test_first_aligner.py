from unittest.mock import Mock

import pytest

from aligner.acoustic.cache import CachedEmissions
from aligner.pretrained import PARAKEET_MODEL
from tests.factories import create_stored_recording, install_bootstrap_model
from timedtext.records import Origin, Segment, Word
from transcribe.model_registry.inference.emissions import load_version_model
from transcribe.model_registry.selectors import get_active_aligner
from transcribe.training.services.bootstrap import enable_deferred_transducer, ensure_active_aligner


@pytest.fixture(autouse=True)
def transducer(settings):
    settings.TRANSDUCER = PARAKEET_MODEL
    install_bootstrap_model("en")


def add_recording(collection, seconds, origin=Origin.MACHINE):
    segments = [Segment(0, 1, (Word("reel", 0, 1, origin=origin),))]
    recording = create_stored_recording(collection, segments, aligner=False, duration=seconds)
    ensure_active_aligner(collection, Mock())
    return recording


def get_active_transducer(collection):
    return load_version_model(get_active_aligner(collection)).transducer


@pytest.mark.parametrize(("seconds", "origin"), [(600, Origin.MACHINE), (60, Origin.IMPORTED)])
def test_long_or_manual_recording_has_the_transducer_at_once(collection, seconds, origin):
    add_recording(collection, seconds, origin)
    assert get_active_transducer(collection) == PARAKEET_MODEL


def test_short_draft_gets_the_transducer_once_its_output_is_cached(collection, monkeypatch):
    recording = add_recording(collection, 60)
    calls = []

    def record_prefetch(emissions, start, end, _progress):
        calls.append((emissions.model.transducer, start, end, get_active_transducer(collection)))

    monkeypatch.setattr(CachedEmissions, "prefetch_emissions", record_prefetch)
    for _ in range(2):
        enable_deferred_transducer(recording, Mock())
    assert calls == [(PARAKEET_MODEL, 0, 60, "")]
    assert get_active_transducer(collection) == PARAKEET_MODEL
