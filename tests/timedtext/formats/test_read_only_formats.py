"""SBV, LAB, ODT, RTF, and the JSON of whisper.cpp and Transformers."""

import json

import odfdo
import pytest

from tests.timedtext.formats.odt_samples import ODT_BODY, build_odt, build_odt_content
from tests.timedtext.samples import get_omitted_texts, get_segment_rows, get_turn_rows, read_content
from timedtext.exceptions import FormatError
from timedtext.formats.registry import read_transcript


def read_json(directory, document):
    return read_content(directory, "a.json", json.dumps(document))


def get_word_rows(transcript):
    return [(word.occurrence, word.start, word.end) for word in transcript.iter_words()]


def test_sbv_cues_are_segments(tmp_path):
    text = "0:00:01.000,0:00:02.500\r\n>> EVA: Good[br]day.\r\n\r\n1:00:03.000,1:00:04.000\r\n7\r\n"
    assert get_segment_rows(read_content(tmp_path, "a.sbv", text)) == [
        (1, 2.5, "EVA", "Good day."),
        (3603, 3604, "EVA", "7"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "0 5000000 sil\n5000000 9000000 good -12.5\n9000000 15000000 day\n",
        "0 0.5 sil\n0.5 0.9 good\n0.9 1.5 day\n",
        "separator ;\nnfields 1\n#\n0.50 121 pau\n0.90 121 good\n1.50 121 day\n",
    ],
)
def test_timed_labels_are_words(tmp_path, text):
    transcript = read_content(tmp_path, "a.lab", text)
    assert get_word_rows(transcript) == [("good", 0.5, 0.9), ("day", 0.9, 1.5)]


def test_lab_without_times_is_plain_text(tmp_path):
    transcript = read_content(tmp_path, "a.lab", "19 45 was the year\n")
    assert (get_turn_rows(transcript), transcript.timed) == ([("", "19 45 was the year")], False)


def test_odt_paragraphs_lists_and_tables_are_speech_and_the_rest_is_reported(tmp_path):
    transcript = read_content(tmp_path, "a.odt", build_odt(build_odt_content(ODT_BODY)))
    assert get_turn_rows(transcript) == [
        ("Ann", "Where were you?"),
        ("Ann", "Tell me."),
        ("Ann", "Please."),
        ("Jiří", "At home."),
    ]
    assert [segment.starts_paragraph for segment in transcript.segments] == [1, 1, 0, 1]
    assert get_omitted_texts(transcript) == ["Tape 7", "Childhood", "In 1950."]


def test_odt_written_by_odfdo_is_read(tmp_path):
    document = odfdo.Document("text")
    document.body.clear()
    for text in ("Ann\tWhy?", "Cy\tNo  idea."):
        document.body.append(odfdo.Paragraph(text))
    document.save(tmp_path / "a.odt")
    assert get_turn_rows(read_transcript(tmp_path / "a.odt")) == [
        ("Ann", "Why?"),
        ("Cy", "No idea."),
    ]


def test_rtf_escapes_tables_and_footnotes(tmp_path):
    source = (
        r"{\rtf1\ansi\ansicpg1250 {\b Ann:} \'c8au \u-10179?\u-8704?.{\footnote A note.}\par"
        r" Cy\cell Dob\u345?e|ano.\cell\row}"
    )
    transcript = read_content(tmp_path, "a.rtf", source)
    assert get_turn_rows(transcript) == [("Ann", "Čau 😀."), ("Cy", "Dobře|ano.")]
    assert "Footnotes" in str(transcript.omissions[0].reason)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.sbv", "Hello.", "no SBV file"),
        ("a.sbv", "0:00:01.000,0:00:02.000\nA\n\n0:00:O3.000,0:00:04.000\nB", "Line 4"),
        ("a.lab", "0 1000000 h\n1000000 1600000 e\n1600000 2300000 l\n", "may be phones"),
        ("a.rtf", "Hello.", "no RTF file"),
        ("a.rtf", r"{\rtf1 " + "{" * 101, "nested more than 100 deep"),
        ("a.odt", "Hello.", "no OpenDocument file"),
        ("a.odt", build_odt(build_odt_content(""), "spreadsheet"), "not a text document"),
        ("a.odt", build_odt(build_odt_content("<text:p>" * 101)), "nested more than 100 deep"),
        ("a.odt", build_odt('<!DOCTYPE a [<!ENTITY b "c">]><a/>'), "declares entities"),
        ("a.json", '{"chunks": [{"text": "a"}]}', "needs a “timestamp”"),
    ],
    ids=range(10),
)
def test_invalid_file_raises_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(FormatError, match=message):
        read_content(tmp_path, name, content)


def build_entry(text, start, end, **fields):
    return {"text": text, "offsets": {"from": start, "to": end}, **fields}


def test_whisper_cpp_tokens_give_word_times(tmp_path):
    tokens = [("[_BEG_]", 0, 0), (" Go", 100, 400), (" ho", 500, 700), ("me", 700, 900)]
    entry = build_entry(" Go home", 0, 1000, tokens=[build_entry(*token) for token in tokens])
    transcript = read_json(tmp_path, {"result": {"language": "en"}, "transcription": [entry]})
    assert get_word_rows(transcript) == [("Go", 0.1, 0.4), ("home", 0.5, 0.9)]
    assert (transcript.language, transcript.format_name) == ("en", "whisper.cpp JSON")


def test_whisper_cpp_entries_of_one_subword_are_joined(tmp_path):
    rows = [("", 0, 100), (" Go", 100, 400), (" ho", 500, 700), ("me", 700, 900), (".", 900, 950)]
    transcript = read_json(tmp_path, {"transcription": [build_entry(*row) for row in rows]})
    assert get_word_rows(transcript) == [("Go", 0.1, 0.4), ("home.", 0.5, 0.95)]


def test_transformers_chunks_keep_their_order_if_times_restart_or_are_missing(tmp_path):
    rows = [([0, None], " a b"), ([20, 28], " c d"), ([0, 3], " e f"), ([None, None], " g h i j k")]
    chunks = [{"timestamp": times, "text": text} for times, text in rows]
    assert get_segment_rows(read_json(tmp_path, {"chunks": chunks})) == [
        (0, 20, "", "a b"),
        (20, 28, "", "c d"),
        (28, 31, "", "e f"),
        (31, 33, "", "g h i j k"),
    ]


def test_empty_whisper_segment_is_kept_only_if_it_has_a_duration(tmp_path):
    rows = [{"start": 1, "end": 1, "text": " "}, {"start": 2, "end": 3, "text": ""}]
    assert get_segment_rows(read_json(tmp_path, {"segments": rows})) == [(2, 3, "", "")]
