"""ELAN files keep their structure, as pympi reads it, also after the speech is edited."""

import time
import timeit
from dataclasses import replace
from functools import partial
from itertools import pairwise

import pympi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.timedtext.elan_samples import build_eaf, get_tier_rows, load_eaf
from tests.timedtext.samples import get_segment_rows, write_to_path
from timedtext.exceptions import FormatError
from timedtext.formats.registry import read_transcript
from timedtext.options import ReadOptions
from timedtext.records import Annotation, Phone, Tier, Transcript
from timedtext.segmentation.fragments import build_segments

ROWS = [
    ("A", 1000, 3000, "Where is it?", "Kde to je?"),
    ("B", 2500, 5000, "By the mill.", "U mlýna."),
    ("A", 6000, 8000, "Thank you.", "Děkuji."),
]
SCHEMA_LOCATION = 'xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv2.3.xsd"'


def get_structure(eaf):
    tiers = [(name, tier[2]) for name, tier in eaf.tiers.items()]
    declarations = (eaf.linguistic_types, eaf.languages, eaf.locales, eaf.controlled_vocabularies)
    return tiers, declarations, eaf.media_descriptors, eaf.licenses, eaf.external_refs


def get_values(eaf, name):
    aligned, references = eaf.tiers[name][:2]
    values = [row[2] for row in aligned.values()] + [row[1] for row in references.values()]
    return [" ".join((value or "").split()) for value in values]


def read_rows(tmp_path, rows=ROWS, **options):
    return read_transcript(build_eaf(tmp_path / "in.eaf", rows, **options))


def rewrite_eaf(tmp_path, transcript, rows=None):
    """Write `transcript`, with `rows` of start, end, speaker and text as its segments."""
    if rows is not None:
        segments = (build_segments(text, *span, speaker=speaker) for *span, speaker, text in rows)
        transcript = replace(transcript, segments=tuple(group[0] for group in segments))
    return load_eaf(write_to_path(transcript, tmp_path / "out.eaf"))


def test_real_files_keep_their_structure_and_values(shared_data_directory, tmp_path):
    paths = sorted((shared_data_directory / "formats" / "eaf").glob("*.eaf"))
    assert len(paths) >= 6
    for path in paths:
        content = path.read_text()
        if "noNamespaceSchemaLocation" not in content:
            # pympi cannot read a file without this attribute.
            content = content.replace(" FORMAT=", f" {SCHEMA_LOCATION} FORMAT=", 1)
        (tmp_path / "in.eaf").write_text(content)
        original = load_eaf(tmp_path / "in.eaf")
        transcript = read_transcript(path)
        rewritten = rewrite_eaf(tmp_path, transcript)
        assert get_structure(rewritten) == get_structure(original), path.name
        for name in original.tiers:
            assert get_values(rewritten, name) == get_values(original, name), (path.name, name)
        reloaded = read_transcript(tmp_path / "out.eaf")
        assert get_segment_rows(reloaded) == get_segment_rows(transcript), path.name


@pytest.mark.parametrize(
    "names",
    [
        ("ref", "tx", "ft"),
        ("phrase-segnum-en", "Transcription-txt-qaa", "phrase-gls-en"),
        ("utterance", "text", "English"),
        ("nomor", "kalimat", "terjemahan"),
    ],
)
def test_speech_is_the_child_of_a_reference_tier(tmp_path, names):
    transcript = read_rows(tmp_path, names=names)
    assert get_segment_rows(transcript) == [
        (start / 1000, end / 1000, speaker, text) for speaker, start, end, text, _ in ROWS
    ]
    [omission] = transcript.omissions
    assert omission.excerpts == tuple(f"{name}@{who}" for who in "AB" for name in names[::2])


@pytest.mark.parametrize("extension", [".eaf", ".json"])
def test_structure_survives_an_intermediate_file(tmp_path, extension):
    transcript = read_transcript(write_to_path(read_rows(tmp_path), tmp_path / f"a{extension}"))
    assert get_structure(rewrite_eaf(tmp_path, transcript)) == get_structure(
        load_eaf(tmp_path / "in.eaf")
    )


def test_choice_of_speech_tiers_is_remembered(tmp_path):
    path = build_eaf(tmp_path / "in.eaf", ROWS)
    rewrite_eaf(tmp_path, read_transcript(path, ReadOptions(tiers=["ft@A", "ft@B"])))
    assert read_transcript(tmp_path / "out.eaf").segments[0].text == "Kde to je?"


@pytest.mark.parametrize(
    ("options", "expected_start"),
    [({}, 1.2), ({"recording": "camera"}, 5.0), ({"recording": "talk", "media": "talk.mp4"}, 8.0)],
)
def test_time_origin_is_that_of_the_imported_media(tmp_path, options, expected_start):
    media = [("camera.mp4", "video/mp4", 4000), ("talk.mp4", "video/mp4", 7000)]
    path = build_eaf(tmp_path / "in.eaf", ROWS, media=[*media, ("talk.wav", "audio/x-wav", 200)])
    transcript = read_transcript(path, ReadOptions(**options))
    assert transcript.segments[0].start == expected_start
    eaf = rewrite_eaf(tmp_path, transcript)
    assert eaf.media_descriptors == load_eaf(path).media_descriptors
    assert get_tier_rows(eaf, "tx@A")[0] == (1000, 3000, "Where is it?")


def test_speech_before_the_time_origin_moves_every_origin(tmp_path):
    media = [("camera.mp4", "video/mp4", 4000), ("talk.wav", "audio/x-wav", 2000)]
    eaf = rewrite_eaf(tmp_path, read_rows(tmp_path, media=media), [(0.5, 1, "A", "Well.")])
    assert [item["TIME_ORIGIN"] for item in eaf.media_descriptors] == ["2500", "500"]
    assert get_tier_rows(eaf, "tx@A")[0] == (0, 500, "Well.")


def test_split_and_joined_sentences_keep_their_translations(tmp_path):
    rows = [(1, 8, "A", "Where is it? Thank you."), (2.5, 4, "B", "By"), (4, 5, "B", "the mill.")]
    eaf = rewrite_eaf(tmp_path, read_rows(tmp_path), rows)
    assert get_structure(eaf) == get_structure(load_eaf(tmp_path / "in.eaf"))
    assert get_tier_rows(eaf, "ft@A") == [(1000, 8000, "Kde to je? Děkuji.")]
    assert get_tier_rows(eaf, "ft@B") == [(2500, 4000, "U mlýna.")]
    assert get_tier_rows(eaf, "ref@B") == [(2500, 4000, "tape.002"), (4000, 5000, "")]


def test_translation_follows_its_sentence_to_another_speaker(tmp_path):
    transcript = read_rows(tmp_path)
    new_speakers = {1: "C", 2.5: "B", 6: "B"}
    tiers = tuple(
        replace(
            tier,
            annotations=tuple(
                replace(item, speaker=new_speakers[item.start]) for item in tier.annotations
            ),
        )
        for tier in transcript.tiers
    )
    rows = [(0, 0.5, "A", "So."), (1, 3, "C", "Where?"), (2.5, 5, "B", "By."), (6, 8, "B", "Ta.")]
    eaf = rewrite_eaf(tmp_path, replace(transcript, tiers=tiers), rows)
    assert get_tier_rows(eaf, "ft@A") == []
    assert get_tier_rows(eaf, "ft@B") == [(2500, 5000, "U mlýna."), (6000, 8000, "Děkuji.")]
    assert get_tier_rows(eaf, "ft@C") == [(1000, 3000, "Kde to je?")]
    assert eaf.get_parameters_for_tier("ft@C")["PARENT_REF"] == "C - segments"


def test_aligned_words_are_added_below_the_nearest_alignable_tier(tmp_path):
    transcript = read_rows(tmp_path, ROWS[:1])
    [segment] = transcript.segments
    words = tuple(
        replace(word, timed=True, phones=(Phone("a", word.start, word.end),))
        for word in segment.words
    )
    eaf = rewrite_eaf(tmp_path, replace(transcript, segments=(replace(segment, words=words),)))
    assert eaf.get_parameters_for_tier("A - words")["PARENT_REF"] == "ref@A"
    reloaded = read_transcript(tmp_path / "out.eaf")
    assert [word.symbols for word in reloaded.iter_words()] == [("a",)] * 3
    assert list(rewrite_eaf(tmp_path, reloaded).tiers) == list(eaf.tiers)


def test_time_subdivision_shares_its_time_slots(tmp_path):
    eaf = pympi.Eaf()
    eaf.add_linguistic_type("parts", "Time_Subdivision")
    eaf.add_tier("words", "parts", "default")
    eaf.add_annotation("default", 0, 2000, "good night")
    eaf.add_annotation("words", 0, 800, "good")
    eaf.add_annotation("words", 1200, 2000, "night")
    eaf.to_file(str(tmp_path / "in.eaf"))
    eaf = rewrite_eaf(tmp_path, read_transcript(tmp_path / "in.eaf"))
    assert get_tier_rows(eaf, "words") == [(0, 800, "good"), (800, 1200, ""), (1200, 2000, "night")]
    [parent] = eaf.tiers["default"][0].values()
    words = list(eaf.tiers["words"][0].values())
    assert [word[0] for word in words] + [parent[1]] == [parent[0]] + [word[1] for word in words]


def build_conversation(speaker_count):
    segments = [
        build_segments("Yes.", number, number + 1, speaker=f"Speaker {number}")[0]
        for number in range(speaker_count)
    ]
    notes = tuple(Annotation(segment.start, segment.end, "Ano.") for segment in segments)
    return Transcript(
        tuple(segments), tiers=(Tier("ft", notes, constraint="Symbolic_Association"),)
    )


@pytest.mark.parametrize("extension", [".eaf", ".TextGrid"])
def test_round_trip_time_is_linear_in_speakers(tmp_path, extension):
    def reload_transcript(transcript):
        return read_transcript(write_to_path(transcript, tmp_path / f"a{extension}"))

    seconds = []
    for transcript in map(build_conversation, (200, 1000)):
        assert get_segment_rows(reload_transcript(transcript)) == get_segment_rows(transcript)
        # timeit disables garbage collection, whose cost depends on what earlier tests have loaded.
        timer = timeit.Timer(partial(reload_transcript, transcript), timer=time.process_time)
        seconds.append(min(timer.repeat(repeat=3, number=1)))
    # Quadratic time would give a ratio of 25.
    assert seconds[1] / seconds[0] < 12


def test_too_many_tiers_of_unknown_role_are_refused(tmp_path):
    tiers = "".join(f'<TIER TIER_ID="t{number}"/>' for number in range(501))
    (tmp_path / "a.eaf").write_text(f"<ANNOTATION_DOCUMENT>{tiers}</ANNOTATION_DOCUMENT>")
    with pytest.raises(FormatError, match="more than 500 tiers"):
        read_transcript(tmp_path / "a.eaf")


EDITED_ROWS = st.lists(
    st.tuples(st.integers(0, 90), st.integers(1, 40), st.sampled_from("ABC")), max_size=6
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(EDITED_ROWS)
def test_any_edit_keeps_the_hierarchy_and_every_translation(tmp_path_factory, edits):
    directory = tmp_path_factory.mktemp("edit")
    rows = [
        (start / 10, (start + duration) / 10, speaker, f"word{number}")
        for number, (start, duration, speaker) in enumerate(sorted(edits))
    ]
    eaf = rewrite_eaf(directory, read_rows(directory), rows)
    for name, attributes in get_structure(load_eaf(directory / "in.eaf"))[0]:
        written = eaf.get_parameters_for_tier(name)
        assert written | {"PARTICIPANT": ""} == attributes | {"PARTICIPANT": ""}
    for name in eaf.tiers:
        assert all(left[1] <= right[0] for left, right in pairwise(get_tier_rows(eaf, name)))
    assert " ".join(get_values(eaf, "ft@A")) == "Kde to je? Děkuji."
    reloaded = read_transcript(directory / "out.eaf")
    assert sorted(row[2:] for row in get_segment_rows(reloaded) if row[3]) == sorted(
        row[2:] for row in rows
    )
