"""Differences in how two files are written that are not recognition errors."""

import pytest

from tests.scoring.command import get_word_counts, run_score, run_score_json


@pytest.fixture
def write_pair(tmp_path):
    def write_files(reference, hypothesis, extension=".txt"):
        paths = [tmp_path / f"{name}{extension}" for name in ("reference", "hypothesis")]
        for path, text in zip(paths, (reference, hypothesis), strict=True):
            path.write_text(text, "utf-8")
        return paths

    return write_files


@pytest.mark.parametrize(
    "reference",
    [
        "Eva: Go home.\nJo: Not yet.\n",
        "SPEAKER_00: Go home.\nSPEAKER_01: Not yet.\n",
        "Date: 1990\n\nEva  0:01\nGo home.\n\nJo  0:05\nNot yet.\n",
        "0.500000\t1.500000\tGo home.\n2.000000\t3.000000\tNot yet.\n",
    ],
)
def test_labels_and_stamps_in_a_text_file_are_not_scored(write_pair, reference):
    strict, _ = run_score_json(*write_pair(reference, "go home\nnot now\n"))
    assert get_word_counts(strict) == (4, 1, 0, 0)


def test_omitted_title_block_is_reported_and_the_lines_format_keeps_it(write_pair):
    paths = write_pair("Date: 1990\nEva: Go.\nJo: No.\n", "date 1990\neva go\njo no\n")
    assert "Title block, not read as speech: “Date: 1990”" in run_score(*paths).stderr
    assert get_word_counts(run_score_json(*paths, "--ref-format", "lines")[0]) == (6, 0, 0, 0)


@pytest.mark.parametrize("mark", ["[door slams]", "(door slams)", "<door slams>"])
def test_marks_are_scored_alike_in_any_brackets(write_pair, mark):
    strict, aware = run_score_json(*write_pair(f"go {mark} (if so)", "go [Door slams] if so"))
    assert (get_word_counts(strict), get_word_counts(aware)) == ((4, 0, 0, 0), (3, 0, 0, 0))


@pytest.mark.parametrize(
    ("written", "spoken", "is_equal"),
    [
        ("€3 billion.", "three billion euros", True),
        ("a $1.25m loan", "a one point two five million dollar loan", True),
        ("£40k", "forty thousand pounds", True),
        ("$0.99", "ninety-nine cents", True),
        ("$1,200.05", "one thousand two hundred dollars and five cents", True),
        ("£7.20", "seven twenty", True),
        ("$5.00", "five dollars", True),
        ("11:00 pm", "eleven pm", True),
        ("$3 million", "three billion dollars", False),
        ("£7.20", "seven dollars twenty", False),
        ("8:30", "eight o'clock", False),
    ],
)
def test_money_and_hours_match_their_readings(write_pair, written, spoken, is_equal):
    paths = write_pair(f"say {written}", f"say {spoken}")
    _, aware = run_score_json(*paths, "--language", "en", "--expand-numerals")
    assert (aware["wer"] == 0) == is_equal


def test_quoted_cell_spans_lines_but_an_unclosed_quotation_mark_does_not(write_pair):
    reference = 'id\ttext\tage\r\na\t"go\r\n\r\n""on"""\t5\r\nb\t"so\t6\r\nc\tno"\t7\r\n'
    strict, _ = run_score_json(*write_pair(reference, "id\ttext\nc\tno\nb\tso\na\tgo on", ".tsv"))
    assert get_word_counts(strict) == (4, 0, 0, 0)


def test_spellings_of_a_speaker_are_one_speaker(write_pair):
    reference = "id\tspeaker\ttext\na\tZoë B\tx\nb\tZOE\u0308  b\ty\nc\tZoe B\tz\n"
    strict, _ = run_score_json(*write_pair(reference, reference, ".tsv"), "--by", "speaker")
    assert list(strict["by"]["speaker"]) == ["Zoe B", "Zoë B"]
