"""The inputs of NIST's sclite test suite, compared with its stored reports."""

import re

import pytest

from scoring.exceptions import ScoringError
from scoring.normalization.glm import GlmFilter
from scoring.reading import read_glm
from tests.scoring.command import get_word_counts, run_score_json

MANDARIN = "mand_ref.stm mand_hyp.ctm --encoding gb18030"
CANTONESE = "test.cantonese.stm test.cantonese.ctm"
MISSING_HYPOTHESIS_NAMES = ["missall", "missfile1", "missfile1chanA", "missfile1chanb", "missfile2"]
MISSING_HYPOTHESIS_NAMES += ["missfile2chanA", "missfile2chanB"]
CASES = {
    "test1": "csrnab.ref csrnab.hyp",
    "test1e": "csrnab.ref csrnab.hyp --encoding utf-8",
    "test3": "lvc_ref.stm lvc_hyp.ctm",
    "test3a": "lvc_refe.stm lvc_hyp.ctm",
    "test7": "tests.ref tests.hyp -F -D",
    "test7_r": "tests.hyp tests.ref -F -D",
    "test7_noD": "tests.ref tests.hyp -F",
    "test7_5": "tests.ref tests.hyp --units characters --hyphens drop",
    "test7_6": "tests.ref tests.hyp -F -D --encoding utf-8",
    **{
        f"test7-utf8-{size}bytes": f"tests.ref.utf8-{size}bytes tests.hyp.utf8-{size}bytes -F -D"
        for size in (2, 3, 4)
    },
    "test8": "csrnab1.ref csrnab1.hyp --units characters",
    "test9": f"{MANDARIN} --units characters",
    "test9_1": f"{MANDARIN} --units characters --hyphens drop",
    "test10": f"{MANDARIN} --units non-ascii",
    "test10_1": f"{MANDARIN} --units non-ascii --hyphens drop",
    "test15_a": CANTONESE,
    "test15_b": f"{CANTONESE} --units non-ascii --hyphens drop",
    "test15_c": "test.turkish.ref test.turkish.hyp --language tr",
    "test15_d": "test.ukranian.ref test.ukranian.hyp --language uk",
    **{
        f"test16_{number}": f"stm2ctm_missing.ref.stm stm2ctm_missing.hyp-{name}.ctm"
        for number, name in enumerate(MISSING_HYPOTHESIS_NAMES, 2)
    },
    "test16_9": "stm2ctm_missing.ref.stm stm2ctm_missing.hyp.ctm",
    "test17": "test.vietnamese.ref.trn test.vietnamese.hyp.trn --language vi",
}
REPORT_ROW = re.compile(r"\| *(\S+) *\| *\d+ +(\d+) *\| *\d+ +(\d+) +(\d+) +(\d+) ")


@pytest.fixture
def nist_directory(shared_data_directory, monkeypatch):
    monkeypatch.chdir(shared_data_directory / "sclite/inputs")
    return shared_data_directory / "sclite"


def assert_counts_match_report(arguments, report_path):
    """Compare the total and each speaker's counts."""
    rows = REPORT_ROW.findall(report_path.read_text("utf-8", "replace"))
    expected = {name.lower(): tuple(map(int, numbers)) for name, *numbers in rows}
    strict, _ = run_score_json(*arguments, "--sclite", "--by", "speaker")
    actual = {name.lower(): get_word_counts(row) for name, row in strict["by"]["speaker"].items()}
    assert actual | {"sum": get_word_counts(strict)} == expected


@pytest.mark.parametrize("case", CASES)
def test_counts_equal_the_nist_report(nist_directory, case):
    assert_counts_match_report(CASES[case].split(), nist_directory / f"expected/{case}.raw")


def test_confidences_do_not_affect_counts(nist_directory):
    assert_counts_match_report(
        ["lvc_ref.stm", "lvc_hypc.ctm"], nist_directory / "expected/test3.raw"
    )


def test_unknown_recording_is_rejected_as_in_test16_1(nist_directory):
    with pytest.raises(ScoringError, match="which the reference lacks"):
        run_score_json("stm2ctm_missing.ref.stm", "stm2ctm_missing.hyp-extra.ctm", "--sclite")


def test_glm_then_scoring_equals_hubscr(nist_directory):
    directory = nist_directory / "hubscr_test1"
    arguments = [
        directory / "lvc_refe.stm",
        directory / "lvc_hyp.ctm",
        "--glm",
        directory / "example.glm",
    ]
    assert_counts_match_report(arguments, directory / "lvc_hyp.ctm.filt.raw")


@pytest.mark.parametrize(
    ("format", "split_hyphens", "input_name", "expected_name"),
    [
        ("trn", True, "csrfilt/test.in", "csrfilt/test.out"),
        ("trn", False, "csrfilt/test.trn.in", "csrfilt/test.trn.out"),
        ("trn", True, "csrfilt/test.trn.in", "csrfilt/test.trn.-dh.out"),
        ("stm", False, "csrfilt/test.stm.in", "csrfilt/test.stm.out"),
        ("stm", True, "csrfilt/test.stm.in", "csrfilt/test.stm.-dh.out"),
        ("ctm", False, "csrfilt/test_ctm.in", "csrfilt/test_ctm.out"),
        ("ctm", True, "csrfilt/test_ctm.in", "csrfilt/test_ctm.-dh.out"),
    ],
)
def test_glm_filter_reproduces_csrfilt_output(
    nist_directory, format, split_hyphens, input_name, expected_name
):
    glm_filter = GlmFilter(
        read_glm(nist_directory / "csrfilt/example.glm"), [format], split_hyphens
    )
    output = glm_filter.rewrite_file((nist_directory / input_name).read_text(), format)
    assert output == (nist_directory / expected_name).read_text()


def test_hypothesis_rules_do_not_apply_to_the_reference(nist_directory):
    glm = read_glm(nist_directory / "glm/en20090415.glm")
    assert GlmFilter(glm, ["stm", "ref"]).rewrite_text("uh she's") == "%HESITATION she's"
    assert "SHE IS /" in GlmFilter(glm, ["ctm", "hyp"]).rewrite_text("uh she's")


@pytest.mark.parametrize("name", ["ar20040907", "en20030506", "en20090415", "ma970904"])
def test_every_rule_of_a_real_glm_is_read(nist_directory, name):
    path = nist_directory / f"glm/{name}.glm"
    rule_count = sum(b"=>" in line.partition(b";;")[0] for line in path.read_bytes().splitlines())
    assert len(read_glm(path).rules) == rule_count
