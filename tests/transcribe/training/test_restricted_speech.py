"""Cached emissions, training spans and model exports while a passage is restricted."""

import numpy as np

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.frames import round_to_frame
from transcribe.corpus.storage import open_recording_audio
from transcribe.model_registry.inference import emissions as emissions_module
from transcribe.model_registry.inference.emissions import build_recording_emissions
from transcribe.model_registry.selectors import get_active_aligner
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction
from transcribe.training.selectors.manual_spans import iter_manual_spans


def load_emissions(recording):
    recording.refresh_from_db()
    return build_recording_emissions(recording, get_active_aligner(recording.collection))


def get_missing_blocks(recording):
    emissions = load_emissions(recording)
    return [
        block for block in range(3) if emissions.has_missing_blocks(28 * block + 1, 28 * block + 2)
    ]


def get_log_probs(emissions):
    return emissions.get_emissions(round_to_frame(40), round_to_frame(44)).ctc_log_probs


def test_restriction_invalidates_only_the_blocks_that_read_its_audio(
    recording, monkeypatch, tmp_path
):
    monkeypatch.setattr(
        emissions_module, "_get_emission_cache", lambda: BlockCache(tmp_path / "shared", 10**8)
    )
    load_emissions(recording).prefetch_emissions(0, 84)
    original_log_probs = get_log_probs(load_emissions(recording))

    restriction = create_restriction(recording, (40, 44), "", None)
    assert get_missing_blocks(recording) == [1]
    load_emissions(recording).prefetch_emissions(40, 44)
    model = load_emissions(recording).model
    empty_cache = BlockCache(tmp_path / "empty", 10**8)
    silenced_emissions = CachedEmissions(
        model, open_recording_audio(recording), "silenced", empty_cache
    )
    assert np.array_equal(
        get_log_probs(load_emissions(recording)), get_log_probs(silenced_emissions)
    )
    assert not np.allclose(get_log_probs(silenced_emissions), original_log_probs, atol=1)
    # Block 1 ends at 56 s, and its encoder input at 57 s.
    second_restriction = create_restriction(recording, (56.5, 60), "", None)
    assert get_missing_blocks(recording) == [1, 2]

    lift_restriction(second_restriction, None)
    assert get_missing_blocks(recording) == []
    lift_restriction(restriction, None)
    assert get_missing_blocks(recording) == []
    assert np.array_equal(get_log_probs(load_emissions(recording)), original_log_probs)


def test_recognizer_trained_on_restricted_words_is_not_exported(
    collection, manual_recording, owner_client, doslova_cli, settings
):
    settings.TRAINING_EFFORT = 0.01

    def train_recognizer():
        doslova_cli(
            "train", "recognizer", "--collection", "Tapes", "--base", "dictionary", "--activate"
        )

    def export_recognizer(number):
        return owner_client.get(f"/api/collections/tapes/recognizers/{number}/export/")

    train_recognizer()
    trained_spans = collection.recognizers.get().seen["train"]
    _, start, end = max(trained_spans, key=lambda span: span[2] - span[1])
    midpoint = (start + end) / 2
    restriction = create_restriction(manual_recording, (midpoint, midpoint + 0.3), "", None)
    assert "now restricted" in export_recognizer(1).json()["detail"]
    page = owner_client.get("/c/tapes/training/recognizers/1/export/", follow=True)
    assert "now restricted" in page.text

    train_recognizer()
    assert export_recognizer(2).status_code == 200
    lift_restriction(restriction, None)
    assert export_recognizer(1).status_code == 200


def test_training_spans_end_at_a_restriction(collection, manual_recording):
    span = max(iter_manual_spans(collection), key=lambda span: len(span.words))
    middle_word = span.words[len(span.words) // 2]
    restriction = create_restriction(
        manual_recording, (middle_word.start, middle_word.end), "", None
    )
    remaining_spans = [
        other
        for other in iter_manual_spans(collection)
        if other.start < span.end and span.start < other.end
    ]
    first_span, second_span = remaining_spans
    assert first_span.end <= restriction.start < restriction.end <= second_span.start
