import json
import re

import pytest
import webvtt

from timedtext.exceptions import FormatError
from timedtext.formats.registry import read_transcript, write_transcript
from timedtext.io import text as io_text
from timedtext.options import ReadOptions
from timedtext.records import Segment, Transcript, Word

SENTENCE = "Příliš žluťoučký kůň úpěl ďábelské ódy, když šel večer přes náměstí."
TEXT = f"WEBVTT\n\n00:01.000 --> 00:02.000\n{SENTENCE}\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250", "iso-8859-2"])
def test_the_encoding_is_detected(tmp_path, encoding):
    (path := tmp_path / "Talk.SRT").write_bytes(TEXT.encode(encoding))
    assert read_transcript(path).segments[0].text == SENTENCE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_the_unicode_encoding_of_webvtt_is_detected(tmp_path, encoding):
    (path := tmp_path / "a.vtt").write_bytes(TEXT.encode(encoding))
    assert read_transcript(path).segments[0].text == SENTENCE


def test_encoding_detection_reads_the_whole_file(tmp_path):
    padded = TEXT.replace("\n\n", "\n\nNOTE " + "plain " * 100_000 + "\n\n")
    (path := tmp_path / "a.vtt").write_bytes(padded.encode())
    assert read_transcript(path).segments[0].text == SENTENCE


def test_encoding_option_overrides_detection(tmp_path):
    (path := tmp_path / "a.vtt").write_bytes(TEXT.encode("cp852"))
    assert read_transcript(path, ReadOptions("cp852")).segments[0].text == SENTENCE
    with pytest.raises(FormatError, match="cannot be read as utf-8"):
        read_transcript(path, ReadOptions("utf-8"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", b"%PDF", r"“\.pdf” files cannot be read"),
        ("a.vtt", None, "No such file"),
        ("a.vtt", b"", "is empty"),
        ("a.vtt", b"\x89PNG\r\n\x1a\n" + bytes(100), "not text"),
        ("a.json", b" " * 1_000_001, "larger than 1 MB"),
    ],
    ids=range(5),
)
def test_unreadable_file_raises_with_the_cause(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(io_text, "MAX_FILE_MEGABYTES", 1)
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(FormatError, match=message):
        read_transcript(tmp_path / name)


def test_ctm_has_six_fields_per_word_sorted_by_time(tmp_path):
    first = Segment(0, 3, (Word("10 000", 0, 1, confidence=0.5), Word("Kč.", 2, 2.25)))
    overlapping = Segment(1, 2, (Word("[door slams]", 1, 2),))
    write_transcript(Transcript((first, overlapping)), tmp_path / "side A.ctm")
    assert (tmp_path / "side A.ctm").read_text("utf-8").splitlines() == [
        "side_A 1 0.000 1.000 10_000 0.500",
        "side_A 1 1.000 1.000 [door_slams] 1.000",
        "side_A 1 2.000 0.250 Kč. 1.000",
    ]


def test_plain_text_is_split_at_sentences_and_line_ends_and_is_untimed(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b"Side A\r\n\r\nAsk Dr. Who. Is it so?\r\nYes\r\n")
    transcript = read_transcript(path)
    assert [segment.text for segment in transcript.segments] == [
        "Side A",
        "Ask Dr. Who.",
        "Is it so?",
        "Yes",
    ]
    assert not transcript.timed
    assert {(word.start, word.end, word.timed) for word in transcript.iter_words()} == {
        (0, 0, False)
    }


def build_cue_texts(count):
    return [f"text{number}" for number in range(count)]


CONFORMANCE_CASES = {
    "arrows": build_cue_texts(6),
    "header-space": ["text"],
    "header-tab": ["text"],
    "header-timings": ["text"],
    "ids": build_cue_texts(5),
    "newlines": build_cue_texts(4),
    "regions-id": ["valid"] * 4,
    "settings-multiple": build_cue_texts(2),
    "settings-position": build_cue_texts(8) + [f"invalid{number}" for number in range(8, 22)],
    "settings-vertical": build_cue_texts(4) + [f"invalid{number}" for number in range(4, 8)],
    "signature-bom": [],
    "signature-no-newline": [],
    "stylesheets": ["text"] * 2,
    "timings-omitted-hours": build_cue_texts(3),
    "whitespace-chars": build_cue_texts(3),
}


@pytest.mark.parametrize(("name", "expected_texts"), CONFORMANCE_CASES.items())
def test_web_platform_test_files_give_the_same_cues_as_browsers(
    shared_data_directory, name, expected_texts
):
    segments = read_transcript(shared_data_directory / f"formats/vtt_wpt/{name}.vtt").segments
    assert [(segment.start, segment.end, segment.text) for segment in segments] == [
        (0, 1, text) for text in expected_texts
    ]


def test_real_subtitles_agree_with_webvtt_py(shared_data_directory):
    paths = [
        path
        for path in (shared_data_directory / "formats/vtt").iterdir()
        if not path.name.startswith(("astisub", "nzilbb"))
    ]
    assert len(paths) == 5
    for path in [*paths, shared_data_directory / "czech/dev/dev.vtt"]:
        actual = [
            (int(segment.start), segment.speaker, segment.text.split())
            for segment in read_transcript(path).segments
        ]
        captions = webvtt.read(str(path))
        assert actual == [
            (caption.start_in_seconds, caption.voice or "", caption.text.split())
            for caption in captions
        ]


def test_real_subtitles_with_labels_at_speaker_changes_keep_every_other_word(shared_data_directory):
    path = shared_data_directory / "formats/vtt/nzilbb__youtube.vtt"
    segments = read_transcript(path).segments
    speakers = {segment.speaker for segment in segments}
    assert {
        "The Presiding Officer",
        "Willie Coffey (Kilmarnock and Irvine Valley) (SNP)",
    } < speakers
    expected = " ".join(word for caption in webvtt.read(str(path)) for word in caption.text.split())
    for speaker in sorted(speakers - {""}, key=len, reverse=True):
        expected = expected.replace(f"{speaker}: ", "")
    actual = "".join(segment.text for segment in segments)
    assert actual.replace(" ", "") == expected.replace(" ", "")


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.vtt", TEXT, ""),
        ("a.json", f'{{\n\n\n"text": "{SENTENCE}"}}', ""),
        ("a.srt", TEXT, "utf-8"),
    ],
)
def test_an_undecodable_byte_is_reported_with_its_line(tmp_path, name, text, encoding):
    (path := tmp_path / name).write_bytes(text.encode().replace(b"\xc5\xbe", b"\xc5"))
    with pytest.raises(FormatError, match="Line 4 cannot be read as utf-8"):
        read_transcript(path, ReadOptions(encoding))


def test_terminal_colors_and_a_code_fence_are_not_speech(tmp_path):
    colored = TEXT.replace("kůň", "\x1b[32mkůň\x1b[0m")
    (path := tmp_path / "a.vtt").write_text(f"```vtt\n{colored}```\n", "utf-8")
    assert [segment.text for segment in read_transcript(path).segments] == [SENTENCE]


def test_read_only_format_is_not_written(tmp_path):
    with pytest.raises(FormatError, match="can be read but not written"):
        write_transcript(Transcript(), tmp_path / "a.odt")


def test_subtitles_with_short_timestamps_and_old_regions_are_read(shared_data_directory):
    segments = read_transcript(
        shared_data_directory / "formats/vtt/astisub__example-in.vtt"
    ).segments
    assert [segment.start for segment in segments] == [99, 124.08, 132.16, 140.24, 148.32, 151.4]
    assert [len(segment.words) for segment in segments] == [2, 7, 4, 3, 6, 4]


def test_real_whisper_files_keep_their_text_and_word_starts(shared_data_directory):
    paths = sorted((shared_data_directory / "formats/whisper_json").iterdir())
    assert len(paths) == 6
    for path in paths:
        rows = json.loads(path.read_bytes())["segments"]
        transcript = read_transcript(path)
        text = " ".join(segment.text for segment in transcript.segments)
        assert text == re.sub(r"\s+", " ", " ".join(row["text"] for row in rows)).strip()
        starts = [word["start"] for row in rows for word in row["words"] or () if "start" in word]
        assert [word.start for word in transcript.iter_words() if word.timed] == starts
