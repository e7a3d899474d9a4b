"""Praat and ELAN files: their syntax, and the inference of tier roles."""

from dataclasses import replace

import pympi
import pytest

from tests.timedtext.samples import get_segment_rows, read_content, write_to_path
from timedtext.exceptions import FormatError
from timedtext.formats.registry import read_transcript
from timedtext.io import xml
from timedtext.segmentation.fragments import build_segments

ENGLISH = [(0, 1, "Hello there."), (2, 3, "Good night.")]
WORDS = [(0, 0.4, "hello"), (0.4, 1, "there"), (2, 2.3, "good"), (2.3, 3, "night")]
CZECH = [(0, 1, "Ahoj."), (2, 3, "Dobrou noc.")]


def build_textgrid(tiers):
    lines = ['File type = "ooTextFile"', '"TextGrid"', f"0 9 <exists> {len(tiers)}"]
    for name, intervals in tiers:
        lines.append(f'"IntervalTier" "{name}" 0 9 {len(intervals)}')
        lines += (f'{start} {end} "{text}"' for start, end, text in intervals)
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("tiers", "speakers", "other_tier_names"),
    [
        ([("Mary", ENGLISH), ("John", [(0.5, 2, "Yes.")])], ["Mary", "John", "Mary"], []),
        ([("překlad", CZECH), ("text", ENGLISH)], ["", ""], ["překlad"]),
        ([("Mary", ENGLISH), ("Czech", CZECH)], ["Mary", "Mary"], ["Czech"]),
        ([("fine", WORDS), ("Mary", ENGLISH)], ["Mary", "Mary"], []),
        ([("tx@Ann", ENGLISH), ("ft@Ann", [(0, 3, "Ahoj.")])], ["Ann", "Ann"], ["ft@Ann"]),
        ([("ORT-MAU", WORDS), ("KAN-MAU", WORDS)], [""], ["KAN-MAU"]),
        ([("Ann", ENGLISH), ("Ann", [(5, 6, "Me too.")])], ["Ann", "Ann", "Ann"], []),
    ],
)
def test_speech_tiers_are_distinguished_from_other_tiers(
    tmp_path, tiers, speakers, other_tier_names
):
    transcript = read_content(tmp_path, "a.TextGrid", build_textgrid(tiers))
    assert [segment.speaker for segment in transcript.segments] == speakers
    assert [tier.name for tier in transcript.tiers] == other_tier_names


def test_word_tier_supplies_word_times(tmp_path):
    transcript = read_content(
        tmp_path, "a.TextGrid", build_textgrid([("words", WORDS), ("Mary", ENGLISH)])
    )
    assert [(word.occurrence, word.start) for word in transcript.iter_words()][1] == ("there.", 0.4)
    assert list(map(str, transcript.notes)) == ["Read as utf-8.", "The speech is from “Mary”."]


def test_tiers_option_overrides_the_inferred_roles(tmp_path):
    content = build_textgrid([("text", ENGLISH), ("translation", CZECH)])
    transcript = read_content(tmp_path, "a.TextGrid", content, tiers=["Translation"])
    assert (transcript.segments[0].text, transcript.tiers[0].name) == ("Ahoj.", "text")
    with pytest.raises(FormatError, match=r"no tier “x”\. The file has “text”, “translation”"):
        read_content(tmp_path, "a.TextGrid", content, tiers=["x"])


def test_file_with_only_phones_is_rejected_unless_lenient(tmp_path):
    content = build_textgrid([("phone", [(0, 0.1, "B"), (0.1, 0.2, "AA1")])])
    with pytest.raises(FormatError, match="No tier seems to hold words"):
        read_content(tmp_path, "a.TextGrid", content)
    transcript = read_content(tmp_path, "a.TextGrid", content, lenient=True)
    assert "no real transcript" in str(transcript.notes[1])


def test_silence_marks_are_dropped_but_not_the_word_sil(tmp_path):
    words = [(0, 1, "sil"), (1, 2, "sil"), (2, 3, "sp")]
    phones = [(0, 1, "sil"), (1, 1.3, "s"), (1.3, 1.6, "i"), (1.6, 2, "l")]
    transcript = read_content(
        tmp_path, "a.TextGrid", build_textgrid([("words", words), ("phones", phones)])
    )
    assert get_segment_rows(transcript) == [(1, 2, "", "sil")]


def test_chronological_form_with_comments_and_quotation_marks(tmp_path):
    content = (
        '"Praat chronological TextGrid text file"\n0 9 ! Time domain.\n2 ! Number of tiers.\n'
        '"IntervalTier" "Mary" 0 9\n"TextTier" "bell" 0 9\n'
        '! bell 2:\n2 0.5\n "ding"\n1 1e0 2,5\n "Say ""xmin = 3""\nnow!"\n'
    )
    transcript = read_content(tmp_path, "a.TextGrid", content)
    assert get_segment_rows(transcript) == [(1, 2.5, "Mary", 'Say "xmin = 3" now!')]
    reloaded = read_transcript(write_to_path(transcript, tmp_path / "b.TextGrid"))
    assert reloaded.tiers == transcript.tiers


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.TextGrid", 'File type = "ooTextFile"\nObject class = "Pitch 1"', "no TextGrid"),
        ("a.TextGrid", build_textgrid([("a", ENGLISH)])[:-16], "cut short"),
        (
            "a.TextGrid",
            build_textgrid([("a", ENGLISH)]).replace("0 9 2", "0 9 1"),
            "Line 6: there is more",
        ),
        ("a.TextGrid", build_textgrid([("a", [(2, 1, "x")])]), "ends before it starts"),
        ("a.eaf", "<html/>", "no ELAN file"),
        ("a.eaf", "<ANNOTATION_DOCUMENT><TIER>", "XML is broken"),
        ("a.eaf", '<!DOCTYPE a [<!ENTITY e "x">]><ANNOTATION_DOCUMENT/>', "entities"),
        ("a.eaf", "<ANNOTATION_DOCUMENT>" + "<a>" * 100, "nested more than 100"),
        ("a.trs", "<Trans>" + "<a/>" * 1000, "more than 1,000 elements"),
    ],
    ids=range(9),
)
def test_malformed_file_raises_with_the_cause(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(xml, "MAX_ELEMENT_COUNT", 1000)
    with pytest.raises(FormatError, match=message):
        read_content(tmp_path, name, content)


@pytest.fixture
def glossed_transcript(tmp_path):
    """An EAF in Toolbox's layout, in which the text tier is a child of a reference tier."""
    eaf = pympi.Eaf()
    eaf.add_linguistic_type("same", "Symbolic_Association", False)
    eaf.add_linguistic_type("parts", "Symbolic_Subdivision", False)
    eaf.add_tier("ref@A", part="Ann")
    for name, kind, parent in (("tx", "same", "ref"), ("ft", "same", "tx"), ("mb", "parts", "tx")):
        eaf.add_tier(f"{name}@A", kind, f"{parent}@A", part="Ann")
    eaf.add_tier("ge@A", "same", "mb@A", part="Ann")
    eaf.add_annotation("ref@A", 1000, 3000, "tape.001")
    [parent] = eaf.tiers["ref@A"][0]
    links = [("tx", "t", parent, "Kočky spí."), ("ft", "f", "t", "Cats sleep.")]
    links += [("mb", "m2", "t", "spí", "m1"), ("mb", "m1", "t", "kočk-y")]
    links += [("ge", "g1", "m1", "cat-PL"), ("ge", "g2", "m2", "sleep")]
    for tier, name, parent_id, text, *previous in links:
        eaf.tiers[f"{tier}@A"][1][name] = (parent_id, text, next(iter(previous), None), None)
    eaf.to_file(str(tmp_path / "in.eaf"))
    return read_transcript(tmp_path / "in.eaf")


def get_reference_annotations(eaf, tier):
    return [
        (eaf.annotations[parent_id], text) for parent_id, text, *_ in eaf.tiers[tier][1].values()
    ]


def test_translations_and_glosses_are_reattached_to_their_parents(tmp_path, glossed_transcript):
    assert get_segment_rows(glossed_transcript) == [(1, 3, "Ann", "Kočky spí.")]
    corrected = replace(
        glossed_transcript, segments=tuple(build_segments("Kočka spí.", 0.9, 3.2, speaker="Eva"))
    )
    eaf = pympi.Eaf(str(write_to_path(corrected, tmp_path / "out.eaf")))
    assert get_reference_annotations(eaf, "tx@A") == [("ref@A", "Kočka spí.")]
    assert get_reference_annotations(eaf, "ft@A") == [("tx@A", "Cats sleep.")]
    assert get_reference_annotations(eaf, "mb@A") == [("tx@A", "kočk-y"), ("tx@A", "spí")]
    assert eaf.get_parameters_for_tier("ft@A")["PARTICIPANT"] == "Eva"
    assert get_reference_annotations(eaf, "ge@A") == [("mb@A", "cat-PL"), ("mb@A", "sleep")]
    assert eaf.get_annotation_data_for_tier("ref@A") == [(900, 3200, "tape.001")]


def test_translation_of_a_deleted_segment_gets_an_empty_parent(tmp_path, glossed_transcript):
    eaf = pympi.Eaf(
        str(write_to_path(replace(glossed_transcript, segments=()), tmp_path / "out.eaf"))
    )
    assert get_reference_annotations(eaf, "tx@A") == [("ref@A", "")]
    assert get_reference_annotations(eaf, "ft@A") == [("tx@A", "Cats sleep.")]
    assert eaf.get_annotation_data_for_tier("ref@A") == [(1000, 3000, "tape.001")]


def test_empty_eaf_annotation_is_an_empty_segment_shifted_by_time_origin(tmp_path):
    eaf = pympi.Eaf()
    eaf.add_linked_file("a.wav", time_origin="500")
    eaf.add_annotation("default", 1000, 2000, "")
    eaf.to_file(str(tmp_path / "a.eaf"))
    assert get_segment_rows(read_transcript(tmp_path / "a.eaf")) == [(1.5, 2.5, "", "")]
