"""Alignment, retiming and training with a real MFA installation."""

import os
import signal
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import pytest

from aligner.exceptions import MfaError
from aligner.mfa.client import MfaClient
from aligner.mfa.engine import MfaEngine, validate_mfa_model
from aligner.mfa.environment import MfaEnvironment
from aligner.mfa.model import MfaModel
from aligner.mfa.retiming import retime_passage, retime_transcript
from aligner.mfa.training import train_mfa_model
from aligner.progress import ignore_progress
from aligner.tokenization import build_tokens
from aligner.types import Passage, Verdict
from lexicon.dictionary import Entry, Lexicon
from lexicon.languages import load
from tests.demo_recording import load_demo_audio
from tests.mfa_models import (
    DEMO_SEGMENTS,
    build_demo_utterances,
    build_pretrained_model,
    get_trained_archive,
    requires_mfa,
    tokenize_english,
)
from timedtext.records import Check, Segment, Transcript, Word

pytestmark = requires_mfa

SEGMENT, NEXT_SEGMENT = next(
    pair
    for pair in pairwise(DEMO_SEGMENTS)
    if pair[0].text == "Nobody knew whose voices they held."
)


@pytest.fixture(scope="module")
def mfa_engine(tmp_path_factory):
    model = MfaModel.from_archive(get_trained_archive(), tmp_path_factory.mktemp("mfa"), load("en"))
    with closing(MfaClient(MfaEnvironment.from_environ())) as client:
        yield MfaEngine(model, client)


def verify_segment(engine, tokens=None):
    passage = Passage(SEGMENT.start, SEGMENT.end, tokens or tokenize_english(SEGMENT.text))
    return engine.verify_passage(load_demo_audio(), passage)


def get_boundaries(words):
    return [time for word in words for time in (word.start, word.end)]


def format_phones(word):
    return " ".join(phone.symbol for phone in word.phones)


def replace_word_fields(segment, **fields):
    return replace(segment, words=tuple(replace(word, **fields) for word in segment.words))


def test_two_sentences_are_aligned_to_their_reference_times(mfa_engine):
    tokens = tokenize_english(f"{SEGMENT.text} {NEXT_SEGMENT.text}")
    passage = Passage(SEGMENT.start - 0.2, NEXT_SEGMENT.end + 0.2, tokens)
    result = mfa_engine.verify_passage(load_demo_audio(), passage)
    words = result.words
    assert result.verdict is Verdict.ACCEPTED
    sentence_boundaries = [words[0].start, words[5].end, words[6].start, words[-1].end]
    assert sentence_boundaries == pytest.approx(get_boundaries([SEGMENT, NEXT_SEGMENT]), abs=0.2)
    assert format_phones(words[3]) == "v ɔɪ s ɪ z"
    phones = words[3].phones
    assert (phones[0].start, phones[-1].end) == (words[3].start, words[3].end)
    assert all(left.end == right.start for left, right in pairwise(phones))


def test_text_without_a_surviving_path_is_rejected(mfa_engine):
    result = verify_segment(mfa_engine, tokenize_english(f"{NEXT_SEGMENT.text} " * 3))
    assert (result.verdict, result.problem.kind) == (Verdict.REJECTED, "mismatch")
    assert result.score > verify_segment(mfa_engine).score


def test_new_dictionary_entry_applies_without_a_restart(mfa_engine):
    expected_word, process = verify_segment(mfa_engine).words[3], mfa_engine.client.process
    entry = Entry(7, "xq", tuple(format_phones(expected_word).split()))
    tokens = tokenize_english(SEGMENT.text)
    [tokens[3]] = build_tokens([Word("xq", 0, 0)], Lexicon(load("en"), entries=[entry]))
    result = verify_segment(mfa_engine, tokens)
    assert (result.pronunciations[3].entry_id, result.words[3].phones) == (7, expected_word.phones)
    assert mfa_engine.client.process is process


def test_wildcard_aligns_to_the_word_that_it_replaces(mfa_engine):
    tokens = tokenize_english(SEGMENT.text.replace("voices", "[unclear]"))
    result = verify_segment(mfa_engine, tokens)
    wildcard, reference_word = result.words[3], verify_segment(mfa_engine).words[3]
    assert (wildcard.phones, result.pronunciations[3]) == ((), None)
    assert wildcard.start < reference_word.end and reference_word.start < wildcard.end


def test_neighbor_that_ends_too_late_is_shortened(mfa_engine):
    words = verify_segment(mfa_engine).words
    tokens = [
        replace(token, word=word)
        for token, word in zip(tokenize_english(SEGMENT.text), words, strict=True)
    ]
    late_boundary = words[3].start + 0.15
    neighbor = replace(tokens[2], word=replace(words[2], end=late_boundary, phones=()))
    passage = Passage(late_boundary, words[3].end, tokens[3:4], [*tokens[:2], neighbor], tokens[4:])
    result = mfa_engine.verify_passage(load_demo_audio(), passage)
    assert get_boundaries(result.words) == pytest.approx(get_boundaries(words[3:4]), abs=0.05)
    assert get_boundaries(result.before[-1:]) == [words[2].start, result.words[0].start]


def test_exited_process_is_restarted(mfa_engine):
    expected = get_boundaries(verify_segment(mfa_engine).words)
    mfa_engine.client.process.kill()
    mfa_engine.client.process.wait()
    assert get_boundaries(verify_segment(mfa_engine).words) == pytest.approx(expected, abs=0.011)


def test_process_is_killed_after_the_timeout(mfa_engine, monkeypatch):
    verify_segment(mfa_engine)
    process = mfa_engine.client.process
    os.kill(process.pid, signal.SIGSTOP)
    monkeypatch.setattr(mfa_engine.client, "timeout_seconds", 0.1)
    with pytest.raises(MfaError, match="stopped without an answer"):
        verify_segment(mfa_engine)
    assert process.returncode == -signal.SIGKILL


def test_pretrained_model_with_other_phone_symbols_gives_the_same_words(mfa_engine, tmp_path):
    archive_path, dictionary_path = build_pretrained_model()
    model = MfaModel.from_archive(archive_path, tmp_path, load("en"), dictionary_path)
    assert "voices" not in model.entries
    words = verify_segment(MfaEngine(model, mfa_engine.client)).words
    expected_words = verify_segment(mfa_engine).words
    assert format_phones(words[3]) == "v ɔɪ s ɪ z"
    assert get_boundaries(words) == pytest.approx(get_boundaries(expected_words), abs=0.05)


def test_truncated_model_fails_validation(tmp_path):
    model = MfaModel.from_archive(get_trained_archive(), tmp_path, load("en"))
    os.truncate(tmp_path / "final.mdl", 5000)
    with pytest.raises(MfaError, match="The model does not work"):
        validate_mfa_model(model, MfaEnvironment.from_environ())


def test_retiming_keeps_the_verdict_and_the_checks(mfa_engine):
    audio = load_demo_audio()
    passage = Passage(SEGMENT.start, SEGMENT.end, tokenize_english(SEGMENT.text))
    reference = mfa_engine.verify_passage(audio, passage)
    shifted_words = tuple(
        replace(word, start=word.start + 0.1, check=Check.FLAGGED) for word in reference.words
    )
    original = replace(reference, verdict=Verdict.FLAGGED, score=3.0, words=shifted_words)
    retimed = retime_passage(mfa_engine, audio, passage, original)
    expected_boundaries = get_boundaries(reference.words)
    assert get_boundaries(retimed.words) == pytest.approx(expected_boundaries, abs=0.011)
    assert (retimed.verdict, retimed.score) == (Verdict.FLAGGED, 3.0)
    assert {word.check for word in retimed.words} == {Check.FLAGGED}
    overlapped_passage = replace(passage, overlaps=[(14, 15)])
    assert retime_passage(mfa_engine, audio, overlapped_passage, original) is original


def test_long_segment_is_retimed_in_chunks_and_failed_text_is_unchanged(mfa_engine):
    first_segment, *later_segments = (
        replace_word_fields(segment, timed=True) for segment in DEMO_SEGMENTS[:16]
    )
    failed_segment = replace_word_fields(first_segment, check=Check.FAILED)
    long_segment = Segment(
        later_segments[0].start,
        later_segments[-1].end,
        tuple(word for segment in later_segments for word in segment.words),
    )
    transcript = Transcript((failed_segment, long_segment))
    retimed, incomplete_segments = retime_transcript(
        mfa_engine, load_demo_audio(), transcript, Lexicon(load("en")), ignore_progress
    )
    words = retimed.segments[1].words
    assert incomplete_segments == [failed_segment] == [retimed.segments[0]]
    assert long_segment.end - long_segment.start > 50 and all(word.phones for word in words)
    assert get_boundaries(words) == sorted(get_boundaries(words))


def test_progress_callback_can_cancel_training(tmp_path):
    def cancel_after_corpus_export(fraction):
        if fraction >= 0.05:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_mfa_model(
            MfaEnvironment.from_environ(),
            build_demo_utterances(),
            tmp_path / "model.zip",
            cancel_after_corpus_export,
        )
    assert not list(tmp_path.iterdir())
