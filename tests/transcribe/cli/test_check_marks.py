import pytest

from tests.factories import install_bootstrap_model


@pytest.mark.verify
def test_marks_in_round_and_square_brackets_are_accepted(
    doslova_cli, shared_data_directory, tmp_path
):
    install_bootstrap_model("en")
    cases_path = shared_data_directory / "regressions/round-bracket-marks/cases.tsv"
    doslova_cli("check", cases_path, "--language", "en", "-o", tmp_path / "out.tsv")
    header, *rows = (line.split("\t") for line in (tmp_path / "out.tsv").read_text().splitlines())
    assert [row[header.index("verdict")] for row in rows] == ["accepted"] * 3
