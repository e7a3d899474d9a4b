"""The cases in the shared data's `regressions` directory that import or export."""

import shutil
from itertools import pairwise

import pytest

from tests.factories import install_bootstrap_model
from timedtext.formats.registry import read_transcript

OPTIONS = ("--collection", "Tapes", "--language", "en", "--no-draft")
TALK_TEXT = (
    "It is of the first importance that the letter used should be fine in form; "
    "especially as no more time is occupied, or cost incurred, "
    "in casting, setting, or printing beautiful letters "
    "than in the same operations with ugly ones."
)
WORD_STARTS = {"it": 0.02, "first": 0.47, "casting": 9.31}


@pytest.fixture
def case_directory(shared_data_directory):
    install_bootstrap_model("en")
    return shared_data_directory / "regressions"


@pytest.mark.verify
@pytest.mark.parametrize(
    ("case", "speaker_count", "expected_message"),
    [
        ("late-cues/late-1500ms.srt", 0, "1.5 s late"),
        ("late-cues/late-2500ms.srt", 0, "2.5 s late"),
        ("text-past-end/talk.json", 0, "left out (6, from 0:30)"),
        ("two-tracks", 2, "4 of 4 imported segments passed"),
        ("lab-ignored/talk.lab", 0, "talk.lab: Format: "),
        ("sbv-ignored/talk.sbv", 0, "talk.sbv: Format: "),
        ("title-page/talk.docx", 2, "Segments: 4."),
        ("whisper-empty-segments/talk.json", 0, "Segments: 4."),
        ("eaf-second-media/talk.eaf", 1, "talk.eaf: Format: ELAN"),
    ],
)
def test_import_stores_the_speech_at_its_true_times(
    doslova_cli, case_directory, tmp_path, case, speaker_count, expected_message
):
    path = case_directory / case
    arguments = (path, "--manual")
    if path.is_file():
        arguments = (tmp_path / "input",)
        arguments[0].mkdir()
        shutil.copy(case_directory / "talk.mp3", arguments[0])
        shutil.copy(path, arguments[0] / f"talk{path.suffix}")
    result = doslova_cli("import", *arguments, *OPTIONS)
    assert result.exit_code == 0 and expected_message in result.stdout, result.output
    assert ("corrected" in result.stdout) == case.startswith("late-cues")
    doslova_cli("export", "--collection", "Tapes", "--format", "json", "-o", tmp_path / "json")

    transcript = read_transcript(tmp_path / "json" / "talk.json")
    segments = transcript.segments
    # The ELAN file lacks the last clause.
    expected_text = TALK_TEXT.partition(" than")[0] if path.suffix == ".eaf" else TALK_TEXT
    assert " ".join(segment.text for segment in segments) == expected_text
    starts = {word.wordform: word.start for word in transcript.iter_words()}
    assert {key: starts[key] for key in WORD_STARTS} == pytest.approx(WORD_STARTS, abs=0.06)
    assert all(left.end <= right.start for left, right in pairwise(segments))
    assert segments[-1].end <= transcript.duration + 0.001
    if speaker_count:
        assert len({segment.speaker for segment in segments}) == speaker_count


@pytest.mark.verify
def test_export_preserves_an_existing_file(doslova_cli, case_directory, tmp_path):
    doslova_cli("import", case_directory / "talk.mp3", *OPTIONS)
    existing_path = case_directory / "export-overwrites" / "talk.eaf"
    shutil.copy(existing_path, tmp_path)
    result = doslova_cli("export", "--collection", "Tapes", "--format", "eaf", "-o", tmp_path)
    assert result.exit_code != 0 and "talk.eaf was not written by" in result.stderr
    assert (tmp_path / "talk.eaf").read_bytes() == existing_path.read_bytes()
