import pytest
from pyannote.database.util import load_rttm

from tests.speakers import build_turns
from timedtext.exceptions import FormatError
from timedtext.formats.rttm import parse_rttm, render_rttm

TURNS = build_turns((0.5, 2.25, "Žofie"), (2.0, 3.125, "SPEAKER_01"))


def test_rendered_turns_are_read_back_by_doslova_and_by_pyannote(tmp_path):
    text = render_rttm(TURNS, "my talk")
    assert parse_rttm(text) == {"my_talk": TURNS}
    (path := tmp_path / "talk.rttm").write_text(text, encoding="utf-8")
    tracks = load_rttm(path)["my_talk"].itertracks(yield_label=True)
    assert build_turns(*((span.start, span.end, name) for span, _, name in tracks)) == TURNS


def test_other_line_types_and_empty_turns_are_skipped():
    text = (
        ";; comment\r\nSPKR-INFO a 1 <NA> <NA> <NA> unknown bob <NA>\r\n"
        "SPEAKER\ta 1 5 1 <NA> <NA> bob <NA>\r\nSPEAKER a 1 7 0 <NA> <NA> bob <NA>\r\n"
        "SPEAKER a 1 1 1 <NA> <NA> eve\r\n"
    )
    assert parse_rttm(text) == {"a": build_turns((1, 2, "eve"), (5, 6, "bob"))}


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("\nSPEAKER a 1 5 1", "Line 2: it has too few fields"),
        ("SPEAKER a 1 nan 1 <NA> <NA> bob", "Line 1: “nan” stands where a number should"),
        ("WEBVTT", "not RTTM"),
    ],
)
def test_invalid_file_raises_an_error_that_names_the_cause(text, expected_message):
    with pytest.raises(FormatError, match=expected_message):
        parse_rttm(text)
