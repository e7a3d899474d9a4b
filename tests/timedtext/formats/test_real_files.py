"""Files written by real tools, compared with other libraries' parsers and with each other."""

import json

import pympi
import pysubs2
import pytest
from praatio import textgrid

from tests.timedtext.samples import get_segment_rows, write_to_path
from timedtext.exceptions import FormatError
from timedtext.formats.registry import read_transcript
from timedtext.options import ReadOptions


@pytest.fixture
def find_files(shared_data_directory):
    def glob_files(pattern):
        paths = sorted((shared_data_directory / "formats").glob(pattern))
        assert paths
        return paths

    return glob_files


def extract_words(transcript):
    return " ".join(segment.text for segment in transcript.segments).split()


def test_every_sample_transcript_has_words(find_files):
    directories = ("ctm", "eaf", "makon", "srt", "stm", "textgrid", "trs")
    for path in (path for directory in directories for path in find_files(f"{directory}/*")):
        assert any(read_transcript(path, ReadOptions(lenient=True)).iter_words()), path.name


def test_every_sample_dictionary_is_rejected_as_a_dictionary(find_files):
    for path in find_files("dict/*"):
        with pytest.raises(FormatError, match="pronouncing dictionary, not a transcript"):
            read_transcript(path)


def test_srt_agrees_with_pysubs2(find_files):
    for path in [
        *find_files("srt/aeneas*"),
        *find_files("srt/*styled*"),
        *find_files("srt/*utf-8*"),
    ]:
        events = pysubs2.load(str(path), "utf-8-sig")
        expected = [
            (event.start / 1000, event.end / 1000, "", " ".join(event.plaintext.split()))
            for event in events
        ]
        assert get_segment_rows(read_transcript(path)) == expected


def test_textgrid_agrees_with_praatio(find_files):
    [path] = find_files("textgrid/mfa*")
    tiers = textgrid.openTextgrid(str(path), False).tiers
    expected = [
        (start, end, tier.name, " ".join(text.split()))
        for tier in tiers
        for start, end, text in tier.entries
    ]
    assert get_segment_rows(read_transcript(path)) == expected


def test_three_textgrid_forms_give_the_same_phrase_and_word_times(find_files):
    for path in find_files("textgrid/rpraat__H*"):
        [segment] = read_transcript(path).segments
        assert segment.text == "Já ti řeknu, co uděláš. Nejdřív najdeš Hučku a Atamana"
        assert round(segment.words[5].start, 3) == 1.871


def test_eaf_agrees_with_pympi(find_files):
    [path] = find_files("eaf/*utterance_word*")
    eaf = pympi.Eaf(str(path))
    expected = [
        (start / 1000, end / 1000, speaker, " ".join(text.split()))
        for tier, speaker in (("I", "interviewer"), ("p", "participant"))
        for start, end, text in eaf.get_annotation_data_for_tier(tier)
    ]
    assert sorted(get_segment_rows(read_transcript(path))) == sorted(expected)


def test_non_speech_eaf_tiers_survive_a_round_trip(find_files, tmp_path):
    [path] = find_files("eaf/pympi*")
    output_path = write_to_path(read_transcript(path), tmp_path / "a.eaf")
    original, rewritten = pympi.Eaf(str(path)), pympi.Eaf(str(output_path))
    for tier in ("gestures", "gest_included"):
        expected = original.get_annotation_data_for_tier(tier)
        assert rewritten.get_annotation_data_for_tier(tier) == expected
    values = [
        [annotation[1] for annotation in eaf.tiers["words-pos"][1].values()]
        for eaf in (original, rewritten)
    ]
    assert values[0] == values[1]
    assert rewritten.get_parameters_for_tier("words-pos")["PARENT_REF"] == "words-symsub"


def test_trs_agrees_with_the_stm_converted_by_nist_tool(find_files):
    trs, stm = (read_transcript(path) for path in find_files("*/kallaama__srr_3110.*")[::-1])
    assert [(round(segment.end, 3), segment.speaker) for segment in trs.segments] == [
        row[1:3] for row in get_segment_rows(stm)
    ]
    assert extract_words(trs) == extract_words(stm)


def test_makon_preserves_occurrence_start_and_origin(find_files):
    [path] = find_files("makon/*")
    text = path.read_text()
    data = json.loads(text[text.index("{") : text.rindex("}") + 1])["data"]
    actual = [
        (word.occurrence, word.start, word.manual) for word in read_transcript(path).iter_words()
    ]
    assert actual == [(row["occurrence"], row["timestamp"], "humanic" in row) for row in data]
