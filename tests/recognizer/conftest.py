import pytest

from aligner.acoustic.block_cache import BlockCache
from lexicon.dictionary import Lexicon
from lexicon.languages import load
from recognizer.lm.model import LanguageModel, train_language_model
from tests.demo_recording import REFERENCE_PATH, load_demo_audio
from timedtext.formats.registry import read_transcript
from timedtext.records import Word

MANUAL_SENTENCES = ["Pak přišel Karel a chtěl být doma.", "Ten malý byt je náš."] * 3
BOOK_SENTENCES = ["Voda teče a kolo stojí, ryba plave, kos letí, lano visí."]


@pytest.fixture(scope="session")
def demo_audio():
    return load_demo_audio()


@pytest.fixture(scope="session")
def reference_segments():
    return read_transcript(REFERENCE_PATH).segments


@pytest.fixture
def feature_cache(tmp_path, monkeypatch):
    """An empty feature cache, for one test."""
    cache = BlockCache(tmp_path / "features", 10**8)
    monkeypatch.setattr("aligner.acoustic.block_cache._feature_cache", cache)


@pytest.fixture(scope="session")
def czech_lexicon():
    return Lexicon(load("cs"))


@pytest.fixture(scope="session")
def czech_language_model(czech_lexicon, tmp_path_factory):
    """A small model that has been saved and loaded again."""
    manual_spans = [
        [Word(occurrence, 0, 0) for occurrence in sentence.split()] for sentence in MANUAL_SENTENCES
    ]
    directory = tmp_path_factory.mktemp("language-model")
    train_language_model(manual_spans, BOOK_SENTENCES, czech_lexicon, effort=0.01).save(directory)
    return LanguageModel.load(directory)
