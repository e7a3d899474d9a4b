"""Written files are read back by timedtext and by third-party libraries."""

import json
from dataclasses import replace

import docx
import pympi
import pysubs2
import pytest
import webvtt
from hypothesis import given, settings
from hypothesis import strategies as st
from praatio import textgrid

from tests.timedtext.samples import CONVERSATION, get_segment_rows, write_to_path
from timedtext.exceptions import FormatError
from timedtext.formats.registry import FORMATS, read_transcript
from timedtext.records import Annotation, Segment, Tier, Transcript, Word
from timedtext.segmentation.fragments import build_segments

ANNA = "Anna Nováková"


def get_words_by_speaker(transcript, has_speakers=True):
    """Return each speaker's words in order, or all words sorted if `has_speakers` is false."""
    words_by_speaker = {}
    for segment in transcript.segments:
        speaker = segment.speaker.replace("_", " ") if has_speakers else ""
        words_by_speaker.setdefault(speaker, []).extend(word.occurrence for word in segment.words)
    return {
        speaker: words if has_speakers else sorted(words)
        for speaker, words in words_by_speaker.items()
        if words
    }


def get_sorted_characters(transcript):
    return sorted("".join(word.occurrence for word in transcript.iter_words()).replace(" ", ""))


@pytest.mark.parametrize("extension", [file_format.extension for file_format in FORMATS])
def test_round_trip_preserves_words_and_speakers(tmp_path, extension):
    reloaded = read_transcript(write_to_path(CONVERSATION, tmp_path / f"talk{extension}"))
    assert get_words_by_speaker(reloaded, extension != ".ctm") == get_words_by_speaker(
        CONVERSATION, extension != ".ctm"
    )


@pytest.mark.parametrize("extension", [".eaf", ".TextGrid", ".vtt", ".srt", ".json"])
def test_overlapping_segments_keep_their_times(tmp_path, extension):
    reloaded = read_transcript(write_to_path(CONVERSATION, tmp_path / f"a{extension}"))
    assert get_segment_rows(reloaded) == get_segment_rows(CONVERSATION)


@pytest.mark.parametrize("extension", [".eaf", ".TextGrid"])
def test_round_trip_preserves_word_and_phone_times(tmp_path, extension):
    reloaded = read_transcript(write_to_path(CONVERSATION, tmp_path / f"a{extension}"))
    assert [(word.start, word.end, word.phones) for word in reloaded.iter_words()] == [
        (word.start, word.end, word.phones) for word in CONVERSATION.iter_words()
    ]
    assert reloaded.tiers == ()


def test_native_json_is_lossless(tmp_path):
    tier = Tier("free", (Annotation(0.5, 3, "Where?"),), ANNA, "Symbolic_Association", kind="ft")
    transcript = replace(CONVERSATION, tiers=(tier,), media="a.wav", metadata={"title": "Tape 1"})
    transcript = replace(transcript, segments=(*transcript.segments, Segment(7, 8)))
    assert read_transcript(write_to_path(transcript, tmp_path / "a.json")) == transcript


def test_edited_text_in_native_json_overrides_its_words(tmp_path):
    document = json.loads(write_to_path(CONVERSATION, path := tmp_path / "a.json").read_bytes())
    document["segments"][2]["text"] = "1946"
    path.write_text(json.dumps(document))
    assert read_transcript(path).segments[2].text == "1946"


def test_praatio_reads_three_tiers_for_each_speaker(tmp_path):
    path = write_to_path(CONVERSATION, tmp_path / "a.TextGrid")
    grid = textgrid.openTextgrid(str(path), False, reportingMode="error")
    kinds = ("segments", "words", "phones")
    assert grid.tierNames == tuple(
        f"{speaker} - {kind}" for speaker in (ANNA, "Ben") for kind in kinds
    )
    assert (grid.maxTimestamp, grid.validate("error")) == (8.0, True)
    assert tuple(grid.getTier(f"{ANNA} - words").entries[1]) == (1.0, 1.5, '"jsi"')
    assert tuple(grid.getTier("Ben - segments").entries[0]) == (2.0, 4.0, "<unk> R&D.")
    assert [phone.label for phone in grid.getTier(f"{ANNA} - phones").entries] == ["ɡ", "dɛ"]


def test_pympi_reads_the_tiers_and_their_parents(tmp_path):
    eaf = pympi.Eaf(
        str(write_to_path(replace(CONVERSATION, media="side A.wav"), tmp_path / "a.eaf"))
    )
    assert eaf.get_annotation_data_for_tier("Ben - segments") == [(2000, 4000, "<unk> R&D.")]
    assert eaf.get_annotation_data_for_tier(f"{ANNA} - phones")[0] == (600, 800, "ɡ")
    parameters = eaf.get_parameters_for_tier("Ben - words")
    assert (parameters["PARENT_REF"], parameters["PARTICIPANT"]) == ("Ben - segments", "Ben")
    assert eaf.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "./side%20A.wav"


def test_subtitle_libraries_read_short_cues_with_every_word(tmp_path):
    text = "We keep the tapes in the cellar, where it is cool. " * 3 + "Nobody goes there now."
    words = tuple(
        Word(word, index * 0.6, index * 0.6 + 0.5) for index, word in enumerate(text.split())
    )
    transcript = Transcript((Segment(0, words[-1].end, words, "Ann"),))
    events = pysubs2.load(str(write_to_path(transcript, tmp_path / "a.srt")))
    captions = webvtt.read(str(write_to_path(transcript, tmp_path / "a.vtt")))
    assert (
        " ".join(event.plaintext.removeprefix("[Ann]: ") for event in events).split()
        == text.split()
    )
    assert " ".join(caption.text for caption in captions).split() == text.split()
    assert {caption.voice for caption in captions} == {"Ann"}
    assert captions[0].text == "We keep the tapes in the cellar,\nwhere it is cool."
    assert all(0 < event.duration <= 7000 for event in events)
    for cue_text in [event.plaintext for event in events] + [caption.text for caption in captions]:
        lines = cue_text.split("\n")
        assert len(lines) <= 2 and max(map(len, lines)) <= 42


def test_docx_has_one_paragraph_per_turn(tmp_path):
    document = docx.Document(str(write_to_path(CONVERSATION, tmp_path / "Tape 1.docx")))
    assert [paragraph.text for paragraph in document.paragraphs if paragraph.text] == [
        "Tape 1",
        f'{ANNA}: [00:00:00] Kde "jsi" byl?',
        "Ben: [00:00:02] <unk> R&D.",
        f"{ANNA}: [00:00:05] 1945",
    ]


def test_trs_splits_segments_at_overlaps(tmp_path):
    reloaded = read_transcript(write_to_path(CONVERSATION, tmp_path / "a.trs"))
    assert get_segment_rows(reloaded)[:4] == [
        (0.5, 2.0, ANNA, 'Kde "jsi"'),
        (2.0, 3.0, ANNA, "byl?"),
        (2.0, 3.0, "Ben", "<unk>"),
        (3.0, 4.0, "Ben", "R&D."),
    ]


def test_text_without_times_is_not_written_as_subtitles(tmp_path):
    (tmp_path / "a.txt").write_text("Hello there.")
    with pytest.raises(FormatError, match="has no times"):
        write_to_path(read_transcript(tmp_path / "a.txt"), tmp_path / "a.srt")


SEGMENT_ROWS = st.lists(
    st.tuples(
        st.integers(0, 3000),
        st.integers(0, 2000),
        st.sampled_from(["", "A", 'Dr. "Noise" <x>', "words"]),
        st.lists(st.sampled_from(["a", "žluť,", "10", '"x"', "[a b]", "好"]), max_size=30),
    ),
    max_size=6,
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(SEGMENT_ROWS.filter(lambda rows: any(row[3] for row in rows)))
def test_arbitrary_overlaps_give_valid_tiers_and_preserve_every_word(tmp_path_factory, rows):
    segments = [
        build_segments(" ".join(words), start / 1000, (start + duration) / 1000, speaker=speaker)[0]
        for start, duration, speaker, words in sorted(rows)
    ]
    transcript, directory = Transcript(tuple(segments)), tmp_path_factory.mktemp("any")
    for extension in (".TextGrid", ".eaf", ".trs", ".srt", ".stm", ".sub.js", ".txt"):
        reloaded = read_transcript(write_to_path(transcript, directory / f"a{extension}"))
        assert get_sorted_characters(reloaded) == get_sorted_characters(transcript), extension
    grid = textgrid.openTextgrid(str(directory / "a.TextGrid"), False, reportingMode="error")
    assert grid.validate("error")
    eaf = pympi.Eaf(str(directory / "a.eaf"))
    assert all(("PARENT_REF" in eaf.tiers[name][2]) != ("segments" in name) for name in eaf.tiers)
