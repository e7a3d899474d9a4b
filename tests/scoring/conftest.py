import pytest

from tests.scoring.command import run_score_json


@pytest.fixture
def write_file(tmp_path):
    def write_encoded_file(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write_encoded_file


@pytest.fixture
def score_texts(write_file):
    """A function that writes two texts to files and returns the JSON rows of both conditions."""

    def score_as_files(reference, hypothesis, *options, extensions="txt txt"):
        reference_extension, hypothesis_extension = extensions.split()
        return run_score_json(
            write_file(f"ref.{reference_extension}", reference),
            write_file(f"hyp.{hypothesis_extension}", hypothesis),
            *options,
        )

    return score_as_files
