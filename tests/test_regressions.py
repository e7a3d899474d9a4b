"""The inputs in shared/data/regressions whose command is `convert` or `score`."""

import pytest
from click.testing import CliRunner

from tests.scoring.command import run_score_json
from tests.timedtext.samples import get_segment_rows
from timedtext.exceptions import FormatError
from timedtext.formats.registry import read_transcript
from transcribe.cli.commands.convert import convert_transcript

LONG_NAME = "Ann Example (Northern Valley Archive Trust)"
MEETING_SPEAKERS = ["Ann Example", "Ben Sample"] * 2
CAMP_TEXT = "the and so and to where"
TALK_TEXT = "It especially in than"
# Each segment's speaker, each segment's first word, and the number of words.
EXPECTED_BY_INPUT = {
    "vtt-angle-marks/market.vtt": ([""] * 3, "We It That", 15),
    "vtt-voice-end/door.vtt": (["Ann", "", "Ben"], "Who Only Let", 11),
    "srt-two-speakers/kitchen.srt": (["ANN", "BEN"] * 3, "Is Not Shall Yes, Where On", 20),
    "srt-label-on-change/garden.srt": (
        ["ANN"] * 3 + ["BEN"] * 2 + ["ANN"] * 2,
        "We They Then Did I About We",
        33,
    ),
    "zoom-long-name/meeting.vtt": ([LONG_NAME, "Ben Sample"] * 2, "Can Yes, Then I", 15),
    "srt-chevron-label/radio.srt": (["ANN", "BEN"] * 2, "The When On Then", 18),
    "txt-label-own-line/interview.txt": (
        [f"Speaker {letter}" for letter in "XXYXX"],
        "We The How We There",
        26,
    ),
    "txt-audacity-labels/labels.txt": ([""] * 3, "The Nobody We", 15),
    "txt-zoom-captions/captions.txt": (MEETING_SPEAKERS, "Shall Yes, I Ask", 20),
    "txt-bracket-speaker/interview.txt": (["Speaker 1", "Speaker 2"] * 2, "Who My Was Only", 15),
    "txt-teams-minutes/meeting.txt": (MEETING_SPEAKERS, "The How Twelve, Good,", 20),
    "txt-frame-timecodes/film.txt": ([""] * 3, "The We The", 16),
    "title-page/talk.docx": (["Sample", "Example"] * 2, TALK_TEXT, 40),
    "notes-noscribe/interview.vtt": (
        ["S00", "S00", "S00", "", "S01"],
        "We (..) There (12 seconds pause) Who",
        16,
    ),
    "notes-ohms-footnotes/interview.txt": (
        ["ANN", "ANN", "BEN", "ANN", "BEN"],
        "My He Did Once, What",
        28,
    ),
    "rollup-three-lines/camp.srt": ([""] * 6, CAMP_TEXT, 31),
    "rollup-gap/camp.srt": ([""] * 6, CAMP_TEXT, 31),
    "joined-words/reading.vtt": ([""] * 2, "I It", 14),
    "whisper-empty-segments/talk.json": ([""] * 4, TALK_TEXT, 40),
    "whisper-cpp-json/talk.json": ([""] * 4, TALK_TEXT, 40),
    "whisper-chunks-json/talk.json": ([""] * 4, TALK_TEXT, 40),
    "sbv-ignored/talk.sbv": ([""] * 4, TALK_TEXT, 40),
    "lab-ignored/talk.lab": ([""], "It", 40),
}


@pytest.fixture
def regression_directory(shared_data_directory):
    return shared_data_directory / "regressions"


def convert_file(source, target):
    result = CliRunner().invoke(convert_transcript, [str(source), str(target)])
    assert result.exit_code == 0, result.exception
    assert "Format: " in result.stderr
    return target


@pytest.mark.parametrize(("name", "expected"), EXPECTED_BY_INPUT.items(), ids=EXPECTED_BY_INPUT)
def test_converted_file_has_only_the_speech(regression_directory, tmp_path, name, expected):
    transcript = read_transcript(convert_file(regression_directory / name, tmp_path / "out.json"))
    assert (
        [segment.speaker for segment in transcript.segments],
        " ".join(segment.words[0].occurrence for segment in transcript.segments),
        len(list(transcript.iter_words())),
    ) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("txt-audacity-labels/labels.txt", [(1.25, 3.5), (4, 6.75), (7.1, 9.4)]),
        ("whisper-cpp-json/talk.json", [(0, 4.45), (4.5, 8.85), (9.1, 12.7), (12.8, 15.3)]),
        ("whisper-chunks-json/talk.json", [(0, 4.45), (4.5, 8.85), (9.1, 12.7), (12.8, 16)]),
    ],
)
def test_stated_times_are_kept(regression_directory, name, expected):
    rows = get_segment_rows(read_transcript(regression_directory / name))
    assert [row[:2] for row in rows] == expected


@pytest.mark.parametrize(
    ("name", "extension", "options", "word_count"),
    [
        ("money-readings", ".txt", ["--language", "en", "--expand-numerals"], 36),
        ("score-speaker-forms", ".tsv", [], 16),
        ("score-tsv-quoted-cell", ".tsv", [], 14),
        ("score-id-column", ".tsv", [], 16),
    ],
)
def test_equal_speech_scores_no_errors(regression_directory, name, extension, options, word_count):
    paths = (
        regression_directory / name / f"{side}{extension}" for side in ("reference", "hypothesis")
    )
    _, aware = run_score_json(*paths, *options)
    assert (aware["wer"], aware["words"]) == (0, word_count)


def test_stray_byte_is_rejected_with_its_line(regression_directory):
    with pytest.raises(FormatError, match="Line 7 cannot be read as utf-8"):
        read_transcript(regression_directory / "stray-byte/river.vtt")


def test_speaker_forms_give_two_rows(regression_directory):
    paths = sorted((regression_directory / "score-speaker-forms").iterdir(), reverse=True)
    assert list(run_score_json(*paths, "--by", "speaker")[0]["by"]["speaker"]) == ["Ann", "René"]


def test_exported_text_scores_no_errors_against_its_source(regression_directory, tmp_path):
    source = regression_directory / "score-txt-labels/source.vtt"
    strict, _ = run_score_json(source, convert_file(source, tmp_path / "out.txt"))
    assert (strict["wer"], strict["words"]) == (0, 20)
