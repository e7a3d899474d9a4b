import pytest

from aligner.pretrained import PARAKEET_MODEL
from aligner.progress import ignore_progress
from audio.source import InMemoryAudio
from recognizer.dataset import Utterance
from recognizer.exceptions import RecognizerError
from recognizer.parakeet import adaptation
from recognizer.parakeet.adaptation import adapt_transducer
from recognizer.parakeet.inference import transcribe_with_parakeet
from timedtext.records import Word


@pytest.mark.usefixtures("feature_cache")
def test_adaptation_learns_a_name_and_keeps_case_and_punctuation(
    demo_audio, reference_segments, tmp_path, monkeypatch
):
    monkeypatch.setattr(adaptation, "EPOCH_COUNT", 20)
    monkeypatch.setattr(adaptation, "LEARNING_RATE", 1e-3)
    sentence = reference_segments[5]
    audio = InMemoryAudio(demo_audio.read(sentence.start - 0.2, sentence.end + 0.3))
    [draft] = transcribe_with_parakeet(audio, "en").segments
    expected = "The oldest was recorded in nineteen fifty-eight at a kitchen table in Lerwick."
    assert draft.text != expected
    texts = [*(word.wordform for word in draft.words[:-1]), "Lerwick."]
    words = [
        Word(text, word.start, word.end) for text, word in zip(texts, draft.words, strict=True)
    ]
    weights_path, losses = tmp_path / "weights.safetensors", []

    utterances = [Utterance(audio, draft.start, draft.end, words)]
    adapt_transducer(PARAKEET_MODEL, utterances, weights_path, ignore_progress, losses.append)

    [adapted] = transcribe_with_parakeet(audio, "en", adapted_weights_path=weights_path).segments
    assert adapted.text == expected
    assert losses[-1] < losses[0] / 2


def test_text_that_is_not_spelled_out_is_not_trained_on(demo_audio, tmp_path):
    utterances = [Utterance(demo_audio, 0, 1, [Word("1945", 0, 1)])]
    with pytest.raises(RecognizerError, match="no manual text"):
        adapt_transducer(
            PARAKEET_MODEL, utterances, tmp_path / "weights", ignore_progress, ignore_progress
        )
