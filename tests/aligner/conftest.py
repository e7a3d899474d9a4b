import pytest

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from benchmarks.harness.models import read_manual_transcript
from lexicon.dictionary import Lexicon
from lexicon.languages import load
from tests.demo_recording import REFERENCE_PATH, load_demo_audio
from tests.tiny_aligner import get_tiny_model_directory


@pytest.fixture(scope="session")
def demo_audio():
    return load_demo_audio()


@pytest.fixture(scope="session")
def reference_transcript():
    return read_manual_transcript(REFERENCE_PATH)


@pytest.fixture(scope="session")
def english_lexicon():
    return Lexicon(load("en"))


@pytest.fixture(scope="session")
def bootstrap_model():
    return AlignerModel.load(get_tiny_model_directory("en"))


@pytest.fixture(scope="session")
def demo_emissions(bootstrap_model, demo_audio, tmp_path_factory):
    cache = BlockCache(tmp_path_factory.mktemp("emissions"), 10**8)
    return CachedEmissions(bootstrap_model, demo_audio, "demo", cache)
