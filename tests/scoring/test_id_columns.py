import pytest

from scoring.exceptions import ScoringError
from scoring.pairing import pair
from scoring.reading import Reader

REFERENCE = "id,text\na-1,one\na-2,two\na-3,three\n"
MATCHED_TEXTS = [("one", "one"), ("two", "two"), ("three", "three")]


def pair_tables(reference_csv, hypothesis_csv):
    reference = Reader().parse(reference_csv, "ref.csv", "table")
    return pair(reference, Reader(hypothesis=True).parse(hypothesis_csv, "hyp.csv", "table"))


def get_paired_texts(pairing):
    return [
        (unit.reference[0].text, " ".join(line.text for line in unit.hypothesis))
        for unit in pairing.units
    ]


@pytest.mark.parametrize("header", ["clip_id", "Clip ID", "audio_path", "nahrávka", "recording_id"])
def test_hypotheses_pair_by_id_under_any_header(header):
    pairing = pair_tables(REFERENCE, f"{header},text\na-3,three\na-1,one\na-2,two\n")
    assert get_paired_texts(pairing) == MATCHED_TEXTS


def test_tables_without_known_id_headers_pair_by_their_common_column():
    pairing = pair_tables(
        "item,text\n7,one\n8,two\n9,three\n", "item,text\n9,three\n7,one\n8,two\n"
    )
    assert get_paired_texts(pairing) == MATCHED_TEXTS


def test_hypotheses_named_after_audio_files_pair_with_a_reference_that_has_other_ids():
    reference = "id,file_name,text\nA,clips/x.wav,one\nB,clips/y.wav,two\nC,clips/z.wav,three\n"
    pairing = pair_tables(reference, "id,text\nz,three\nx,one\nunknown,four\n")
    assert get_paired_texts(pairing) == [("one", "one"), ("two", ""), ("three", "three")]
    assert (pairing.missing, pairing.extra) == (["B"], ["unknown"])


def test_id_column_without_a_reference_id_is_an_error():
    with pytest.raises(ScoringError, match="has no id of the reference"):
        pair_tables(REFERENCE, "clip_id,text\nb-3,three\nb-1,one\nb-2,two\n")


def test_zero_based_row_numbers_are_not_taken_for_ids():
    pairing = pair_tables("id,text\n1,one\n2,two\n3,three\n", "index,text\n0,one\n1,two\n2,three\n")
    assert (get_paired_texts(pairing), pairing.is_by_order) == (MATCHED_TEXTS, True)


def test_repeated_values_of_a_breakdown_column_are_not_ids():
    pairing = pair_tables(
        "segment,text\nnews,one\nnews,two\nsport,three\n", "text\none\ntwo\nthree\n"
    )
    assert get_paired_texts(pairing) == MATCHED_TEXTS
