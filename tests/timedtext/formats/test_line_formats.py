"""SRT, CTM, STM, TRS and Radio Makoň's files."""

import pytest

from tests.timedtext.samples import get_segment_rows, read_content
from timedtext.exceptions import FormatError
from timedtext.formats.registry import read_transcripts

TWO_RECORDINGS = "a 1 0 1 one\nb 1 0 1 two\n"


def test_srt_markup_is_removed_and_unknown_tags_are_text(tmp_path):
    content = (
        "1\n00:00:01,000 --> 00:00:02,500 X1:40\n{\\an8}<i>It was</i> <unk> in\n1945\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\n[Ann]: x < 3\n"
    )
    assert get_segment_rows(read_content(tmp_path, "a.srt", content)) == [
        (1, 2.5, "", "It was <unk> in 1945"),
        (3, 4, "Ann", "x < 3"),
    ]


def test_ctm_channels_are_speakers_and_the_first_alternative_is_taken(tmp_path):
    content = (
        ";; a comment\nx A 1.0 0.5 10_000;tag 0.5\nx B 1,2 0,2 yes NA\nx A * * <ALT_BEGIN>\n"
        "x A 1.5 0.5 cats\nx A * * <ALT>\nx A 1.5 0.5 hats\nx A * * <ALT_END>\nx A 2 0 .\n"
        "x A 2 1 <eps>\n"
    )
    transcript = read_content(tmp_path, "a.ctm", content)
    assert get_segment_rows(transcript) == [(1, 2, "A", "10 000 cats."), (1.2, 1.4, "B", "yes")]
    assert [word.confidence for word in transcript.iter_words()] == [0.5, None, None]


def test_stm_labels_gaps_and_alternatives_are_not_speech(tmp_path):
    content = (
        "x 1 Ann 0 1 <o,f0,female> well; { um / uh } { @ / a } no\n"
        "x 1 inter_segment_gap 1 2 <o,,unknown>\nx 1 Ann 2 3 ignore_time_segment_in_scoring\n"
        "x 1 unknown 3 4 <unk> yes\n"
    )
    assert get_segment_rows(read_content(tmp_path, "a.stm", content)) == [
        (0, 1, "Ann", "well; um no"),
        (3, 4, "", "<unk> yes"),
    ]


def test_several_recordings_are_never_merged(tmp_path):
    with pytest.raises(FormatError, match="holds 2 recordings: “a”, “b”"):
        read_content(tmp_path, "all.ctm", TWO_RECORDINGS)
    with pytest.raises(FormatError, match="None is called “c”"):
        read_content(tmp_path, "all.ctm", TWO_RECORDINGS, recording="c", lenient=True)
    assert get_segment_rows(read_content(tmp_path, "all.ctm", TWO_RECORDINGS, recording="B")) == [
        (0, 1, "", "two")
    ]
    assert list(read_transcripts(tmp_path / "all.ctm")) == ["a", "b"]


def test_trs_gives_overlaps_noises_and_comments(tmp_path):
    content = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE Trans SYSTEM "trans-14.dtd">
    <Trans><Speakers><Speaker id="s1" name="Zoé"/><Speaker id="s2" name="Ben"/></Speakers>
    <Episode><Section><Turn speaker="s1" startTime="0" endTime="3"><Sync time="0"/>
    <Sync time="1"/>Voilà <Event desc="rire"/> déjà <Event desc="deZa" type="pronounce"
    extent="previous"/><Comment desc="far away"/></Turn>
    <Turn speaker="s2 s1" startTime="3" endTime="4"><Sync time="3"/><Who nb="1"/>oui
    <Who nb="2"/>non</Turn></Section></Episode></Trans>"""
    transcript = read_content(tmp_path, "a.trs", content.encode("latin-1"))
    assert get_segment_rows(transcript) == [
        (1, 3, "Zoé", "Voilà [rire] déjà"),
        (3, 4, "Ben", "oui"),
        (3, 4, "Zoé", "non"),
    ]
    assert transcript.tiers[0].annotations[0].text == "far away"


@pytest.mark.parametrize(
    "call_prefix", ["jsonp_subtitles(", 'jQuery(document).trigger("got.MakonFM", ']
)
def test_makon_manual_words_and_placeholders_are_parsed(tmp_path, call_prefix):
    content = (
        call_prefix
        + """{"filestem": "a", "data": [
        {"occurrence": "Proč", "timestamp": 1, "humanic": 1, "fonet": "p r o ch sp", "slen": 0.1},
        {"occurrence": "ne", "timestamp": "1.5", "cmscore": "0.25", "length": 0.25},
        {"occurrence": "...", "timestamp": 2, "fonet": "sil", "confidence": null},
        {"occurrence": "ano", "timestamp": 30, "sstart": 30.5}]});"""
    )
    transcript = read_content(tmp_path, "a.sub.js", content)
    assert get_segment_rows(transcript) == [
        (1, 1.4, "", "Proč"),
        (1.5, 1.75, "", "ne"),
        (2, 30, "", ""),
        (30, 30.5, "", "ano"),
    ]
    attributes = [(word.manual, word.confidence) for word in transcript.iter_words()]
    assert attributes == [(True, None), (False, 0.25), (False, None)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.srt", "Dear diary", "no SRT file"),
        ("a.ctm", "a 1 0 1 x\na 1 zero 1 y", "Line 2: “zero” stands where a number should"),
        ("a.ctm", "a 1 nan 1 y", "Line 1"),
        ("a.stm", "a 1 Ann 2 1 hello", "Line 1: the segment ends before it starts"),
        ("a.trs", '<Trans><Turn startTime="0"/></Trans>', "Turn 1"),
        ("a.sub.js", "alert(1)", "no Radio Makoň transcript"),
        ("a.sub.js", 'f(\n{"data": [run()]})', "Line 2 is not valid JSON"),
        ("a.sub.js", 'f({"data": [{"occurrence": "a"}]})', "Word 1: It has no “timestamp”"),
        ("a.json", '{"doslova": 2}', "newer Doslova"),
    ],
    ids=range(9),
)
def test_malformed_file_raises_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(FormatError, match=message):
        read_content(tmp_path, name, content)
