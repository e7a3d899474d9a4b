from dataclasses import replace
from unittest.mock import Mock

import pytest

from tests.factories import (
    DEMO_AUDIO_PATH,
    DEMO_DRAFT_PATH,
    install_bootstrap_model,
    run_pending_work,
)
from tests.transcribe.corpus.factories import build_segment
from tests.transcribe.transcripts import get_recording_text
from timedtext.formats.registry import read_transcript
from timedtext.records import Annotation, Tier, Transcript
from transcribe.core.storage import file_storage
from transcribe.imports import source_transcript
from transcribe.imports.services.submission import submit_recording
from transcribe.imports.transcript_cache import (
    CACHE_SUFFIX,
    load_cached_transcript,
    remove_cached_transcript,
    save_cached_transcript,
)


@pytest.fixture
def queued_recording(collection):
    install_bootstrap_model("en")
    return submit_recording(collection, DEMO_AUDIO_PATH, DEMO_DRAFT_PATH).recording


@pytest.fixture
def job_parser(monkeypatch):
    """A spy on the import job's calls of `read_transcript`."""
    spy = Mock(wraps=read_transcript)
    monkeypatch.setattr(source_transcript, "read_transcript", spy)
    return spy


def test_every_field_round_trips():
    segment = build_segment(1 / 3, "dobrý *den", "Anna")
    word = replace(segment.words[1], id=7, spoken="den", confidence=0.25, timed=False, fonet="d")
    transcript = Transcript(
        segments=(replace(segment, words=(segment.words[0], word)),),
        language="cs",
        timed=False,
        tiers=(Tier("English", (Annotation(0, 1, "hello"),), parent="Anna", points=True),),
        media="a.mp3",
        duration=2.5,
        metadata={"title": "Greeting"},
    )
    save_cached_transcript("round-trip.eaf", transcript)
    assert load_cached_transcript("round-trip.eaf") == transcript
    remove_cached_transcript("round-trip.eaf")
    assert load_cached_transcript("round-trip.eaf") is None


def test_job_uses_the_cache_entry_and_then_removes_it(queued_recording, job_parser):
    run_pending_work()
    assert get_recording_text(queued_recording).startswith("Good evening")
    assert job_parser.call_count == 0
    assert not file_storage.has_entry(queued_recording.transcript_file + CACHE_SUFFIX)


@pytest.mark.parametrize("content", [None, b'{"lines": []}'], ids=["missing", "other fields"])
def test_job_parses_the_file_without_a_usable_cache_entry(queued_recording, job_parser, content):
    remove_cached_transcript(queued_recording.transcript_file)
    if content:
        cache_name = queued_recording.transcript_file + CACHE_SUFFIX
        file_storage.write_entry(cache_name, lambda path: path.write_bytes(content))
    run_pending_work()
    assert get_recording_text(queued_recording).startswith("Good evening")
    assert job_parser.call_count == 1
