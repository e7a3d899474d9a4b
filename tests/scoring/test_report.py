import subprocess
import sys

import pytest

from scoring.analysis.mining import propose_equivalences
from scoring.analysis.statistics import compare_systems, compute_confidence_interval
from scoring.exceptions import ScoringError
from scoring.pairing import AlignmentUnit
from scoring.profiles import load_builtin_profile
from scoring.scorer import score_units
from scoring.types import SourceLine
from tests.scoring.command import get_word_counts, run_score, run_score_json

TABLE = """id\tspeaker\tdialect\ttags\ttext
1\tJo\tnorth\ttape, outdoors\tWe met Krůza in 1945
2\tAl\tsouth\ttape\tthe skerry is near
"""
HYPOTHESES = "1\twe met cruiser in 1954\n2\tthe scary is near us\n"


def score_pairs(pairs, profile="strict"):
    units = [
        AlignmentUnit(
            [SourceLine(str(index), reference, *speaker)], [SourceLine(str(index), hypothesis)]
        )
        for index, (reference, hypothesis, *speaker) in enumerate(pairs)
    ]
    return score_units(units, [load_builtin_profile(profile)])[load_builtin_profile(profile)]


def test_json_has_an_object_for_each_hypothesis_and_condition(write_file):
    rows = run_score_json(
        write_file("r.txt", "a b\nc"),
        write_file("good.txt", "a b\nc"),
        write_file("bad.txt", "a\nc"),
    )
    assert [(row["system"], row["condition"], row["deletions"]) for row in rows] == [
        ("good.txt", "strict", 0),
        ("good.txt", "language-aware", 0),
        ("bad.txt", "strict", 1),
        ("bad.txt", "language-aware", 1),
    ]
    assert rows[2]["against"]["difference"] == pytest.approx(1 / 3)
    assert [row["suggests_leakage"] for row in rows] == [True, True, False, False]


def test_errors_are_broken_down_by_column_tag_and_word_type(score_texts, write_file):
    dictionary_path = write_file(
        "words.dict",
        "\n".join(f"{word} x y" for word in ["we", "met", "in", "the", "is", "near", "us"]),
    )
    options = "--by", "Dialect", "--by", "tag", "--by", "word-type", "--dictionary", dictionary_path
    strict, _ = score_texts(TABLE, HYPOTHESES, *options, extensions="tsv tsv")
    counts_by_group = {
        name: get_word_counts(row)
        for breakdown in strict["by"].values()
        for name, row in breakdown.items()
    }
    assert counts_by_group == {
        "north": (5, 2, 0, 0),
        "south": (4, 1, 0, 1),
        "outdoors": (5, 2, 0, 0),
        "tape": (9, 3, 0, 1),
        "numbers": (1, 1, 0, 0),
        "names": (1, 1, 0, 0),
        "out of dictionary": (1, 1, 0, 0),
        "other": (6, 0, 0, 1),
    }
    assert {"reference": "skerry", "hypothesis": "scary", "times": 1} in strict["confusions"]
    with pytest.raises(ScoringError, match=r"no “age”\. It has speaker, tag, dialect, word-type"):
        score_texts(TABLE, HYPOTHESES, "--by", "age", extensions="tsv tsv")


def test_speaker_attributes_are_read_from_a_metadata_table(score_texts, write_file):
    options = "--metadata", write_file("people.csv", "speaker,age\njo,70\nal,30\n"), "--by", "age"
    strict, _ = score_texts(
        "a (jo_1)\nb (al_1)", "x (jo_1)\nb (al_1)", *options, extensions="trn trn"
    )
    assert {age: row["wer"] for age, row in strict["by"]["age"].items()} == {"30": 0, "70": 1}


def test_text_report_shows_both_conditions_and_the_notes(write_file):
    reference = write_file("r.stm", "t 1 jo 0 6 Mr. Gray went\nt 1 jo 6 12\nu 1 al 0 6 home\n")
    hypothesis = write_file("h.ctm", "t 1 1 1 mister\nt 1 2 1 gray\nt 1 3 1 want\n")
    text = " ".join(run_score(reference, hypothesis, "--profile", "en", "--diff").stdout.split())
    assert "REF mister gray went HYP mister gray want S" in text
    assert "h.ctm strict language-aware Profile strict v1" in text
    assert "WER 75.00% 50.00%" in text
    assert "Mean utterance WER 83.33% 66.67%" in text
    assert "With no hypothesis, so counted as deleted: 1 (u 1)." in text
    assert "Empty references, whose hypotheses count as insertions: 1." in text
    assert "lasts 0.3 min. Under 2 hours" in text


def test_interval_matches_the_binomial_and_widens_when_errors_cluster():
    results = score_pairs(
        [("a", "b" if index < 80 else "a", f"speaker {index // 40}") for index in range(400)]
    )
    low, high, _, unit_count = compute_confidence_interval(results, "utterance")
    assert (low, high, unit_count) == pytest.approx((0.161, 0.239, 400), abs=0.006)
    assert compute_confidence_interval(results, "speaker")[:2] == (0, 0.5)


def test_paired_test_matches_the_sign_test():
    def score_system(error_indexes):
        return score_pairs([("a", "b" if index in error_indexes else "a") for index in range(40)])

    # Nine wins to one: the two-sided sign test gives 22 / 1024.
    comparison = compare_systems(score_system(range(9)), score_system([20]), "utterance")
    assert (comparison.difference, comparison.p) == pytest.approx((-0.2, 22 / 1024), abs=0.01)
    assert comparison.interval.high < 0
    assert compare_systems(score_system([1]), score_system([1]), "utterance").p == 1


def test_mining_proposes_only_plausible_equivalents():
    pairs = [
        ("ang bintana niya", "ang bentana niya"),
        ("kumain nang isda", "kumain ng isda"),
        ("siya ay maalat", "siya ay malat"),
        ("sabi ni Catherine", "sabi ni Katherine"),
        ("sa bahay kubo", "sa bahaykubo"),
        ("ang aso", "ang pusa"),
        ("ang mobile", "ang मोबाइल"),
    ]
    results = score_pairs(
        [*pairs, *pairs, ("ang bentana", "ang bintana"), ("lamesa", "lamisa")], "fil"
    )
    assert propose_equivalences(results, load_builtin_profile("fil")) == [
        ("bintana", "bentana", 3, "spelling", False),
        ("catherine", "katherine", 2, "spelling", True),
        ("bahay kubo", "bahaykubo", 2, "spacing", False),
        ("mobile", "मोबाइल", 2, "script", False),
    ]


def test_mining_without_function_words_excludes_frequent_words():
    results = score_pairs([("there they go", "there then go")] * 12 + [("plough", "plouh")] * 2)
    assert [
        proposal.reference
        for proposal in propose_equivalences(results, load_builtin_profile("general"))
    ] == ["plough"]


def test_proposals_change_nothing_until_they_are_approved(write_file):
    texts = write_file("r.txt", "the harbour\n" * 2), write_file("h.txt", "the harbor\n" * 2)
    proposed = run_score(*texts, "--profile", "en", "--propose").stdout
    assert run_score_json(*texts, "--profile", write_file("p.toml", proposed))[1]["wer"] == 0.5
    approved = proposed.replace("# [", "[")
    assert run_score_json(*texts, "--profile", write_file("p.toml", approved))[1]["wer"] == 0


def test_small_input_imports_no_slow_package(write_file):
    path = write_file("a.trn", "{ a / b } c (s_1)")
    command = [sys.executable, "-X", "importtime", "-m", "transcribe", "score", path, path]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    imported_modules = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "scoring.alignment.align" in imported_modules
    assert not imported_modules & {"django", "numba", "torch", "lexicon"}
