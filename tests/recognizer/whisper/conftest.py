from concurrent.futures import ThreadPoolExecutor

import pytest

from recognizer.whisper.conversion import prepare_whisper_model


@pytest.fixture(scope="session")
def model_name():
    return "openai/whisper-tiny"


@pytest.fixture(scope="session")
def concurrent_conversions(model_name, tmp_path_factory):
    """The directories that two simultaneous calls of `prepare_whisper_model` returned."""
    output_directory = tmp_path_factory.mktemp("models")
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(prepare_whisper_model, [model_name] * 2, [output_directory] * 2))


@pytest.fixture
def model_directory(concurrent_conversions):
    return concurrent_conversions[0]
