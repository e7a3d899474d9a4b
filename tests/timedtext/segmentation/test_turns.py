"""Typed transcripts, in plain text and in DOCX."""

import io
import zipfile
from dataclasses import replace

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.timedtext.samples import get_omitted_texts, get_turn_rows, read_content, write_to_path
from timedtext.exceptions import FormatError
from timedtext.formats.registry import read_transcript
from timedtext.io import xml
from timedtext.records import Transcript
from timedtext.segmentation.fragments import build_segments

INTERVIEW = [("Ann", "Where were you?"), ("Speaker 2", "At home."), ("Ann", "Why?")]


def serialize_document(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "layout",
    [
        "{speaker}: {text}",
        "{speaker}:\xa0{text}",
        "{speaker}\t{text}",
        "{speaker}:\n{text}\n",
        "[{speaker}]: {text}",
        "[00:00:{index}0] {speaker}: {text}",
        "{speaker} (00:{index}0): {text}",
        "{speaker}: {text} #00:00:{index}0-4#",
        "{speaker}  0:{index}0\n{text}\n",
        "00:00:{index}0 {speaker}\n{text}",
        "00:00:{index}0\n{speaker}:\n{text}\n",
        "0:0:{index}.0 --> 0:0:{index}.900\n{speaker}\n{text}",
        "{index}\n00:00:0{index},000 --> 00:00:0{index},900\n{speaker}: {text}\n",
        "[{speaker}] {text}",
        "[{speaker}]\n{text}",
        "({speaker}) {text}",
        "{speaker} – {text}",
        "{speaker}\n{text}\n",
        "{speaker}\n00:00:0{index}\n{text}",
        "{speaker} 1 hour {index} seconds\n{text}",
        "[{speaker}] 09:15:0{index}\n{text}\n",
        "[00:0{index}.000 --> 00:0{index}.500]  {speaker}: {text}",
        "{speaker} {index} minutes 1 second\n{text}\n",
        "{speaker}\n0 minutes {index} seconds0:0{index}\n"
        "{speaker} 0 minutes {index} seconds\n{text}",
        "{speaker} 10:0{index} AM\n{text}",
        "{speaker} - 00:00:0{index}\n{text}",
        "{speaker}: [00:00:0{index}] {text}",
        "{speaker} [00:00:0{index}]: {text}",
        "**{speaker}:** {text}",
        ">> {speaker}: {text}",
        "- {speaker}: {text}",
        "{index},5\t{index},75\t{speaker}: {text}",
        "01:00:0{index};29\t{speaker}\t{text}",
        "0:0{index} {speaker}: {text}",
    ],
)
def test_common_label_layouts_are_parsed(tmp_path, layout):
    lines = (
        layout.format(speaker=speaker, text=text, index=index)
        for index, (speaker, text) in enumerate(INTERVIEW)
    )
    assert get_turn_rows(read_content(tmp_path, "a.txt", "\n".join(lines))) == INTERVIEW


def test_colon_or_time_in_speech_is_not_a_label(tmp_path):
    lines = ["Listen: it is late.", "He said: no.", "10:30 is fine.", "At 10:30 we left."]
    assert get_turn_rows(read_content(tmp_path, "a.txt", "\n".join(lines))) == [
        ("", line) for line in lines
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Note: It rained.", "We stayed in.", "Note: It snowed.", "We went out."],
        ["He said: No.", "She said: Yes.", "He said: Why?"],
        ["Listen: it is late.", "We left.", "Listen: it is early.", "We came back."],
        ["[Music] We begin.", "[Applause] Thank you.", "[Music] Good night."],
        ["[Zene] Kezdjük.", "[Zene] Jó éjt."],
        ["We read it aloud.", "John 3:16", "Then we sang."],
        ["We met at 10:30", "and left at 11:15", "in the rain."],
        ["Time: that is what we lacked.", "Money too."],
        ["And then he told Ann: Go home.", "And then he told Ann: Stay."],
        ["How long?", "5 minutes", "About 10 minutes", "Is that all?"],
        ["Prague – That was home.", "We left.", "Vienna – That was not."],
        ["The score was 2:1 (12:30) at the end.", "See https://example.org: it is there."],
    ],
)
def test_prose_with_colons_times_and_marks_is_unchanged(tmp_path, lines):
    transcript = read_content(tmp_path, "a.txt", "\n".join(lines))
    assert (get_turn_rows(transcript), transcript.omissions) == ([("", line) for line in lines], ())


def test_a_speaker_with_one_turn_is_found_among_unlabeled_paragraphs(tmp_path):
    text = "ANN: One.\nTwo.\nThree.\nFour.\nCY: Five.\nMy view: six.\nANN: 10:30\nNo. CY: Yes."
    assert get_turn_rows(read_content(tmp_path, "a.txt", text))[4:] == [
        ("CY", "Five."),
        ("CY", "My view: six."),
        ("ANN", "10:30"),
        ("ANN", "No."),
        ("CY", "Yes."),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.500000\t2.000000\tOne. Two.\n\\\t100.0\t900.0\n3\t4.5\tSix.", [(0.5, 2), (3, 4.5)]),
        ('Start;End;Label\n"0,5";"2";"One. Two."\n3E+00;4,5;Six.', [(0.5, 2), (3, 4.5)]),
        ("[0.50s -> 2.00s] One. Two.\n[3.00s -> 4.50s] Six.", [(0.5, 2), (3, 4.5)]),
        (
            "00:00:00:05 00:00:02:00\nOne.\nTwo.\n00:00:03;15 - 00:00:04;00\nSix.",
            [(0.2, 2), (3.5, 4)],
        ),
    ],
)
def test_each_stated_range_is_one_timed_segment(tmp_path, text, expected):
    transcript = read_content(tmp_path, "a.txt", text)
    assert [(segment.start, segment.end) for segment in transcript.segments] == expected
    assert get_turn_rows(transcript) == [("", "One. Two."), ("", "Six.")]
    assert transcript.timed


def test_a_label_row_with_an_invalid_time_is_rejected(tmp_path):
    with pytest.raises(FormatError, match="Line 2: “n/a” stands where a number should"):
        read_content(tmp_path, "a.txt", "0.5\t1.5\tOne.\nn/a\t3.5\tTwo.\n4.5\t5.5\tSix.")


def test_times_of_day_count_from_the_first_stamp_across_midnight(tmp_path):
    transcript = read_content(tmp_path, "a.txt", "[Ann] 23:59:50\nHello.\n[Cy] 00:00:10\nHi.")
    assert [segment.start for segment in transcript.segments] == [0, 20]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["Valley Oral History", "Interviewee: Ann Example", "Date: May 4, 1990."], []),
        (["Narrator: Ann Example", "Recorded in her kitchen.", "Place:\tLeeds", "Side A"], []),
        (["Narrator: Ann Example, Jr.", "Sponsor: A private donor.", "Date: 1984"], []),
        (["Interviewer: Cy Sample, archivist", "Interviewee: Ann"], []),
        (["Mesélő: Kis Anna", "Dátum: 1984 március 3"], []),
        (["SUMMARY KEYWORDS", "home, asked, where", "SPEAKERS", "Ann, Speaker 2"], []),
        (["Weekly call", "March 3, 2024, 2:00 PM", "45m 12s", "Ann started transcription"], []),
        (["Tue, Mar 05, 2024 10:02AM • 45:10"], ["Transcribed by https://otter.ai"]),
        ([], ["[End of interview]", "Notes", "1. Her home was in Leeds.", "It was sold."]),
    ],
)
def test_title_blocks_and_notes_are_omitted_and_reported(tmp_path, before, after):
    turns = [f"{speaker}: {text}" for speaker, text in INTERVIEW]
    transcript = read_content(tmp_path, "a.txt", "\n".join([*before, "", *turns, *after]))
    assert get_turn_rows(transcript) == INTERVIEW
    assert sorted(get_omitted_texts(transcript)) == sorted(
        " ".join(line.split()) for line in before + after
    )


def test_title_block_of_a_monologue_is_omitted(tmp_path):
    text = "Tape 4\nDatum: 3. 5. 1990\nMísto: Brno\n\nNarodil jsem se v zimě.\nMrzlo."
    assert get_turn_rows(read_content(tmp_path, "a.txt", text)) == [
        ("", "Narodil jsem se v zimě."),
        ("", "Mrzlo."),
    ]


@pytest.mark.parametrize(
    "first_line", ["We are recording now.", "so here we go", "Interviewer: Good morning", "Cy: Hi"]
)
def test_speech_before_the_first_recurring_label_is_no_title_block(tmp_path, first_line):
    turns = [f"{speaker}: {text}" for speaker, text in INTERVIEW]
    transcript = read_content(tmp_path, "a.txt", "\n".join([first_line, *turns]))
    assert transcript.segments[0].text == first_line.rpartition(": ")[2]


def test_overlapping_speech_returns_to_the_main_speaker(tmp_path):
    text = "S00: [00:00:01] We kept bees. //S01: Really?// Yes."
    assert get_turn_rows(read_content(tmp_path, "a.txt", text)) == [
        ("S00", "We kept bees."),
        ("S01", "Really?"),
        ("S00", "Yes."),
    ]


def test_ohms_footnotes_are_omitted(tmp_path):
    text = (
        "A: We moved[[footnote]]12[[/footnote]] twice.\nB: Why?\n"
        "[[footnotes]][[note]]In 1950\nand 1952.[[/note]][[/footnotes]]"
    )
    transcript = read_content(tmp_path, "a.txt", text)
    assert get_turn_rows(transcript) == [("A", "We moved twice."), ("B", "Why?")]
    assert get_omitted_texts(transcript) == ["In 1950", "and 1952."]


def test_paragraphs_survive_conversion_through_json_and_docx(tmp_path):
    transcript = read_content(tmp_path, "a.txt", "One. Two.\nThree.\n\nFour.\n\nFive. Six.\n")
    for name in ("b.json", "c.docx", "d.txt"):
        transcript = read_transcript(write_to_path(transcript, tmp_path / name))
    assert (tmp_path / "d.txt").read_text() == "One.\nTwo.\nThree.\n\nFour.\n\nFive.\nSix.\n"


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["", "Ann", "Date", "Interviewer", "Said", "de la Mare", "7", "李"]),
            st.sampled_from(["Ann Example", "yes", "Note: It is.", "[laughs]", "1984", "Why?"]),
        ),
        min_size=1,
        max_size=6,
    ).filter(lambda rows: any(speaker for speaker, _ in rows)),
    st.sampled_from(["a.txt", "a.srt", "a.docx"]),
)
def test_written_labels_are_read_back(tmp_path_factory, rows, name):
    segments = [
        replace(build_segments(text, index, index + 1, speaker=speaker)[0], starts_paragraph=True)
        for index, (speaker, text) in enumerate(rows)
    ]
    path = write_to_path(Transcript(tuple(segments)), tmp_path_factory.mktemp("labels") / name)
    assert get_turn_rows(read_transcript(path)) == rows


def test_timestamps_set_segment_starts_of_an_untimed_transcript(tmp_path):
    transcript = read_content(tmp_path, "a.txt", "[00:05] Good morning.\n[01:00] Good night.")
    assert ([segment.start for segment in transcript.segments], transcript.timed) == (
        [5, 60],
        False,
    )


def test_pronouncing_dictionary_is_rejected(tmp_path):
    with pytest.raises(FormatError, match="pronouncing dictionary"):
        read_content(tmp_path, "a.txt", "cat\tk æ t\nhouse 0.5 HH AW1 S\nwater w ɔː t ə\n")


def test_docx_skips_headings_and_deleted_text_and_reads_bold_labels(tmp_path):
    document = docx.Document()
    document.add_heading("Interview 7")
    paragraph = document.add_paragraph()
    paragraph.add_run("Ann:").bold = True
    paragraph.add_run(" Where were you?")
    deleted_run = paragraph.add_run(" Not this.").element
    deleted_run.tag = deleted_run.tag.replace("}r", "}del")
    for line in ("Tell me.", "Please.", "Now."):
        document.add_paragraph(line)
    transcript = read_content(tmp_path, "a.docx", serialize_document(document))
    assert get_turn_rows(transcript)[:2] == [("Ann", "Where were you?"), ("Ann", "Tell me.")]
    assert get_omitted_texts(transcript) == ["Interview 7"]


def test_docx_table_rows_are_turns(tmp_path):
    document = docx.Document()
    table = document.add_table(0, 3)
    rows = [(f"0:{index}0", *turn) for index, turn in enumerate(INTERVIEW)]
    for values in [("Time", "Speaker", "Text"), *rows]:
        for cell, value in zip(table.add_row().cells, values, strict=True):
            cell.text = value
    assert (
        get_turn_rows(read_content(tmp_path, "a.docx", serialize_document(document))) == INTERVIEW
    )


def test_invalid_or_oversized_docx_is_rejected(tmp_path, monkeypatch):
    with pytest.raises(FormatError, match="no Word file"):
        read_content(tmp_path, "a.docx", "plain text")
    monkeypatch.setattr(xml, "MAX_UNPACKED_MEGABYTES", 1)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 1_000_001)
    with pytest.raises(FormatError, match="unpacks to more than 1 MB"):
        read_content(tmp_path, "a.docx", file.getvalue())
