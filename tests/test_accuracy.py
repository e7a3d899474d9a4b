"""End-to-end accuracy of the commands, with their default options, on real Czech speech."""

import csv
import os
import subprocess
from statistics import fmean

import pytest

from benchmarks.harness.server import DOSLOVA_EXECUTABLE


@pytest.mark.verify
def test_import_train_and_check_distinguish_correct_from_incorrect_text(
    shared_data_directory, tmp_path
):
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("DOSLOVA_", "DJANGO_"))
    }
    czech_directory, output_path = shared_data_directory / "czech", tmp_path / "out.tsv"
    for command in (
        ["import", czech_directory / "train", "--language", "cs", "--manual"],
        ["train", "aligner"],
        ["check", czech_directory / "dev" / "cases.tsv", "-o", output_path],
    ):
        arguments = [DOSLOVA_EXECUTABLE, *command, "--collection", "cs"]
        subprocess.run(arguments, env=env | {"DOSLOVA_DATA": str(tmp_path)}, check=True)

    with output_path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    def compute_rejection_rate(kind):
        return fmean(row["verdict"] == "rejected" for row in rows if row["kind"] == kind)

    assert compute_rejection_rate("correct") <= 0.02
    assert compute_rejection_rate("other") >= 0.98
    assert compute_rejection_rate("swap") >= 0.90
